-- Runs once, when the database's volume is empty.
\getenv owner_password OWNER_PASSWORD
\getenv runtime_password RUNTIME_PASSWORD
\getenv backup_password BACKUP_PASSWORD

CREATE ROLE cairn_owner LOGIN PASSWORD :'owner_password';
CREATE ROLE cairn_runtime LOGIN PASSWORD :'runtime_password';
CREATE ROLE cairn_backup LOGIN PASSWORD :'backup_password' BYPASSRLS IN ROLE pg_read_all_data;
CREATE DATABASE cairn OWNER cairn_owner ENCODING 'UTF8' TEMPLATE template0;
\connect cairn
CREATE EXTENSION vector;

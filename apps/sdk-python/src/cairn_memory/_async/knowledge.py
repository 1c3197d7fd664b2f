from collections.abc import AsyncIterator

from typing_extensions import Unpack

from .. import routes, types
from .transport import Transport


class Knowledge(Transport):
    async def domains(self, **query: Unpack[types.ListDomainsQuery]) -> list[types.DomainView]:
        return (await self.call(routes.list_domains, query=query))["items"]

    async def domain(self, domain: str) -> types.DomainView:
        """Here and in the other methods, `domain` is its slug."""
        return await self.call(routes.get_domain, domain)

    async def create_domain(self, **domain: Unpack[types.NewDomain]) -> types.DomainView:
        return await self.call(routes.create_domain, body=domain)

    async def update_domain(
        self, domain: str, **patch: Unpack[types.DomainPatch]
    ) -> types.DomainView:
        return await self.call(routes.update_domain, domain, body=patch)

    async def delete_domain(self, domain: str) -> None:
        await self.call(routes.delete_domain, domain)

    async def grants(self, domain: str) -> list[types.Grant]:
        return (await self.call(routes.list_grants, domain))["items"]

    async def set_grant(
        self, domain: str, kind: types.Grantees, id: str, role: types.DomainRole
    ) -> types.Grant:
        return await self.call(
            routes.set_grant, domain, kind, id, body={"role": role}, repeatable=True
        )

    async def revoke_grant(self, domain: str, kind: types.Grantees, id: str) -> None:
        await self.call(routes.revoke_grant, domain, kind, id)

    def documents(
        self,
        domain: str,
        *,
        page_size: int | None = None,
        **query: Unpack[types.ListDocumentsQuery],
    ) -> AsyncIterator[types.Document]:
        return self.paginate(routes.list_documents, domain, query=query, page_size=page_size)

    async def document(self, domain: str, id: str) -> types.Document:
        return await self.call(routes.get_document, domain, id)

    async def add_document(
        self,
        domain: str,
        *,
        idempotency_key: str | None = None,
        **document: Unpack[types.NewDocument],
    ) -> types.Document:
        return await self.call(
            routes.add_document, domain, body=document, idempotency_key=idempotency_key
        )

    async def edit_document(
        self, domain: str, id: str, **edit: Unpack[types.DocumentEdit]
    ) -> types.Document:
        """`revision` is the one that was edited. If it is not the latest, that is a conflict."""
        return await self.call(routes.edit_document, domain, id, body=edit)

    async def forget_document(self, domain: str, id: str) -> types.Forgotten:
        return await self.call(routes.forget_document, domain, id)

    async def erase_document(self, domain: str, id: str) -> types.Forgotten:
        return await self.call(routes.forget_document, domain, id, query={"erase": True})

    async def restore_document(self, domain: str, id: str) -> types.Document:
        return await self.call(routes.restore_document, domain, id)

    async def search_knowledge(
        self, *, domain: str | None = None, **request: Unpack[types.RecallRequest]
    ) -> types.Recall:
        """Searches one domain, or all that the caller may read."""
        if domain is None:
            return await self.call(routes.search_knowledge, body=request, repeatable=True)
        return await self.call(routes.search_domain, domain, body=request, repeatable=True)

//! How the service describes itself. `base` is its URL.

use cairn_core::limits;
use serde_json::{Value, json};

use crate::{
    Kind,
    schema::{Attribute, Shape},
};

pub fn configuration(base: &str) -> Value {
    json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:ServiceProviderConfig"],
        "patch": { "supported": true },
        "bulk": { "supported": false, "maxOperations": 0, "maxPayloadSize": 0 },
        "filter": { "supported": true, "maxResults": limits::PAGE_ITEMS },
        "changePassword": { "supported": false },
        "sort": { "supported": false },
        "etag": { "supported": false },
        "authenticationSchemes": [{
            "type": "oauthbearertoken",
            "name": "SCIM token",
            "description": "A bearer token that an owner of the organization has created",
        }],
        "meta": { "resourceType": "ServiceProviderConfig", "location": format!("{base}/ServiceProviderConfig") },
    })
}

pub fn resource_type(kind: Kind, base: &str) -> Value {
    json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:ResourceType"],
        "id": kind.name(),
        "name": kind.name(),
        "endpoint": kind.endpoint(),
        "schema": kind.urn(),
        "meta": { "resourceType": "ResourceType", "location": format!("{base}/ResourceTypes/{}", kind.name()) },
    })
}

pub fn schema(kind: Kind, base: &str) -> Value {
    // Every resource has an externalId, so no schema lists it.
    let own = kind.attributes().iter().filter(|attribute| attribute.name != "externalId");
    json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:Schema"],
        "id": kind.urn(),
        "name": kind.name(),
        "attributes": own.map(describe).collect::<Value>(),
        "meta": { "resourceType": "Schema", "location": format!("{base}/Schemas/{}", kind.urn()) },
    })
}

fn describe(attribute: &Attribute) -> Value {
    let mut description = json!({
        "name": attribute.name,
        "multiValued": matches!(attribute.shape, Shape::List(..)),
        "required": attribute.required,
        "caseExact": false,
        "mutability": "readWrite",
        "returned": "default",
        "uniqueness": if attribute.required { "server" } else { "none" },
    });
    description["type"] = match attribute.shape {
        Shape::Text => "string".into(),
        Shape::Boolean => "boolean".into(),
        Shape::UserReference => {
            description["referenceTypes"] = json!(["User"]);
            "reference".into()
        }
        Shape::Complex(parts) | Shape::List(parts, _) => {
            description["subAttributes"] = parts.iter().map(describe).collect();
            "complex".into()
        }
    };
    description
}

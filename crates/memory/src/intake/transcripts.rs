//! A source's text, which is kept only encrypted.

use cairn_core::{
    Error, Result, SourceId,
    source::{Message, Source, SourceState},
};
use cairn_keys::Keyring;
use cairn_store::{SourceContext, SpaceTx, Task};

use crate::space::Writing;

/// Stores a source, and queues its extraction if that is still to come.
pub(crate) async fn seal(
    keyring: &Keyring,
    space: &mut Writing<'_>,
    source: &Source,
    messages: Option<&[Message]>,
    kept_with_it: &SourceContext,
) -> Result<()> {
    let mut sealed = None;
    if let Some(messages) = messages {
        sealed = Some(encrypted(keyring, space.tx, source.id, messages).await?);
    }
    space.tx.insert_source(source, sealed.as_deref(), kept_with_it).await?;
    space.charge(sealed.map_or(0, |sealed| sealed.len())).await?;
    if source.state == SourceState::Pending {
        space.tx.enqueue(&[Task::Extract { source: source.id }]).await?;
    }
    Ok(())
}

pub(super) async fn encrypted(
    keyring: &Keyring,
    tx: &mut SpaceTx,
    id: SourceId,
    messages: &[Message],
) -> Result<Vec<u8>> {
    let (context, text) = (context(tx, id), serde_json::to_vec(messages).map_err(Error::internal)?);
    keyring.encrypt(tx, &context, &text).await
}

pub(crate) async fn unseal(
    keyring: &Keyring,
    tx: &mut SpaceTx,
    id: SourceId,
) -> Result<Option<Vec<Message>>> {
    let Some(sealed) = tx.sealed_text(id).await? else { return Ok(None) };
    let context = context(tx, id);
    let text = keyring.decrypt(tx, &context, &sealed).await?;
    let messages = text.and_then(|text| serde_json::from_slice(&text).ok());
    messages.map(Some).ok_or_else(|| Error::internal("a source's text cannot be decrypted"))
}

/// A ciphertext that is moved to another row does not open.
fn context(tx: &SpaceTx, id: SourceId) -> String {
    format!("source {} {id}", tx.space())
}

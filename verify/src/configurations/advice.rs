//! Does what each refusal advises, until the configuration is accepted. So the rules that join keys
//! are written down nowhere but in the reader, and most cases end at the edge of one.

use serde_json::json;

use super::space::Draft;
use crate::prelude::*;

const MOST_REFUSALS: usize = 60;

/// The last form of the draft, and its design unless its topology is refused. Fails at a refusal
/// that does not name a key, point at the text and offer help, or whose help leads nowhere.
pub fn follow(draft: &Draft) -> Result<(Draft, Option<Design>), String> {
    let (mut draft, mut refusals) = (draft.clone(), 0);
    loop {
        let refusal = match Design::parse(&draft.to_string()) {
            Ok(design) => return Ok((draft, Some(design))),
            Err(error) => error.to_string(),
        };
        let complaint = format!("{refusal}\nwith:\n{draft}");
        let Some((path, help)) = parts(&refusal) else {
            return Err(format!("a refusal is unclear: {complaint}"));
        };
        if path.starts_with("topology") {
            return Ok((draft, None));
        }
        refusals += 1;
        if refusals > MOST_REFUSALS || !mend(&mut draft, &path, help) {
            return Err(format!("a refusal's help leads nowhere: {complaint}"));
        }
    }
}

/// The path of the key at fault, and the help.
fn parts(refusal: &str) -> Option<(String, &str)> {
    let ((path, rest), (_, help)) = (refusal.split_once(": ")?, refusal.split_once("= help: ")?);
    let is_clear = !path.contains(' ') && rest.contains("<text>:") && rest.contains('^');
    is_clear.then(|| (path.replace('[', ".").replace(']', ""), help))
}

/// Takes a value that the help offers. If it has none, the key goes back to its default.
fn mend(draft: &mut Draft, path: &str, help: &str) -> bool {
    let section = path.rsplit_once('.').map_or("", |(section, _)| section);
    let offer = |text: &str| match text.split_once(": ") {
        Some((key, value)) if !key.contains('{') => {
            Some((format!("{section}.{key}"), json!(value)))
        }
        _ => text
            .starts_with(|first: char| first.is_ascii_digit())
            .then(|| (path.to_owned(), json!(text))),
    };
    let quoted = help.split('`').skip(1).step_by(2);
    let frequencies = help.split([' ', ',']).filter(|word| word.ends_with("Hz"));
    let offers = Vec::from_iter(quoted.chain(frequencies).filter_map(offer));
    let is_in_list = path.split('.').any(|key| key.parse::<usize>().is_ok());
    if offers.is_empty() || is_in_list || help.starts_with("remove") {
        let is_required = ["coherence.base", "coherence.size"].contains(&path);
        return draft.remove(if is_required { section } else { path });
    }
    let (path, value) = offers[draft.taste % offers.len()].clone();
    draft.set(&path, value);
    true
}

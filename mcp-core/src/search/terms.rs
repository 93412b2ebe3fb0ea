//! Turns names, descriptions and queries into the terms that they are compared by.

/// Words that say nothing of what a tool does.
const FILLER: [&str; 24] = [
    "a", "an", "and", "are", "as", "at", "by", "for", "from", "i", "in", "is", "it", "its", "me", "my", "of",
    "on", "or", "that", "the", "this", "to", "with",
];

/// The lower-case words of a text, or of a name in any of the usual cases.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        // Scripts without spaces are matched a character at a time.
        let unspaced = |c| matches!(c, '\u{3040}'..='\u{9fff}');
        // An acronym ends where a word begins, as in `HTMLPage`, but not at its plural, as in `URLs`.
        let begins_word = letters.peek().is_some_and(|next| next.is_lowercase() && *next != 's');
        let camel = letter.is_uppercase() && (!previous.is_uppercase() || begins_word);
        let joins = previous.is_alphanumeric() && !camel && !unspaced(letter) && !unspaced(previous);
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if joins => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
        previous = letter;
    }
    words
}

pub(super) fn terms(text: &str) -> impl Iterator<Item = String> {
    words(text).into_iter().filter(|word| !FILLER.contains(&word.as_str())).map(stem)
}

/// Enough to make `categories`, `invoices` and `scheduling` meet `category`, `invoice` and `schedule`.
fn stem(mut word: String) -> String {
    for endings in [&["ies", "ied", "ing", "ed", "s"][..], &["e", "y"]] {
        let stem = endings.iter().find_map(|ending| word.strip_suffix(ending)).filter(|stem| stem.len() >= 3);
        if let Some(length) = stem.filter(|_| !word.ends_with("ss") && !word.ends_with("us")).map(str::len) {
            word.truncate(length);
        }
    }
    // A consonant that was doubled for the ending, as in `shipping`.
    if let [.., _, _, a, b] = word.as_bytes()
        && a == b
        && a.is_ascii_alphabetic()
    {
        word.pop();
    }
    word
}

/// The one term for verbs that API authors and models use for each other.
pub(super) fn usual_verb(term: &str) -> Option<&'static str> {
    Some(match term {
        "creat" | "add" | "new" | "mak" | "insert" | "register" => "~create",
        "get" | "fetch" | "read" | "show" | "view" | "retriev" | "displa" => "~get",
        "list" | "brows" | "enumerat" | "all" => "~list",
        "search" | "find" | "quer" | "look" | "lookup" => "~search",
        "updat" | "edit" | "chang" | "modif" | "set" | "patch" => "~update",
        "delet" | "remov" | "eras" | "destro" | "drop" => "~delete",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_split_into_words_in_any_case() {
        for (name, expected) in
            [("HTMLPage", "html page"), ("listURLs", "list urls"), ("v2Api-key_set", "v2 api key set")]
        {
            assert_eq!(super::words(name).join(" "), expected);
        }
    }
}

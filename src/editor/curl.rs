//! Reads a curl command, as documentation and browsers give them.

use crate::base::place::Place;
use crate::base::url_text::percent_encoded;
use crate::project::{Auth, Http};

/// Options that take a value and have no bearing on the request.
const SKIPPED: [&str; 8] =
    ["-o", "--output", "-m", "--max-time", "--connect-timeout", "--retry", "-w", "--write-out"];

pub fn parse(command: &str) -> Result<Http, String> {
    let mut arguments = arguments(command)?.into_iter();
    let mut http = Http::default();
    let mut data = Vec::new();
    let mut data_is_query = false;
    while let Some(word) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{word} needs a value"));
        match &word[..] {
            "-X" | "--request" => http.method = Some(value()?),
            "-H" | "--header" => add_header(&mut http, &value()?),
            "-b" | "--cookie" => add_header(&mut http, &format!("Cookie: {}", value()?)),
            "-A" | "--user-agent" => add_header(&mut http, &format!("User-Agent: {}", value()?)),
            "-e" | "--referer" => add_header(&mut http, &format!("Referer: {}", value()?)),
            "--oauth2-bearer" => http.auth = Auth::Bearer { token: value()? },
            "-u" | "--user" => http.auth = basic(&value()?),
            "-d" | "--data" | "--data-raw" | "--data-binary" | "--json" => {
                let body = value()?;
                if body.starts_with('@') {
                    return Err("a body in a file cannot be read; paste the body itself".to_owned());
                }
                data.push(body);
            }
            "--data-urlencode" => data.push(encoded_pair(&value()?)?),
            "-G" | "--get" => data_is_query = true,
            "-x" | "--proxy" => http.proxy = Some(value()?),
            "--url" => http.url = value()?,
            "-F" | "--form" | "-T" | "--upload-file" | "-E" | "--cert" => {
                return Err(format!("{word} is not supported"));
            }
            option if SKIPPED.contains(&option) => _ = value()?,
            // If it does take a value, that is refused next.
            option if option.starts_with('-') => {}
            url if http.url.is_empty() && Place::parse(url).url().is_some() => http.url = word,
            _ => {
                let why = "the command has an option that is not supported, or more than one URL";
                return Err(why.to_owned());
            }
        }
    }
    if http.url.is_empty() {
        return Err("the command has no URL".to_owned());
    }
    let data = data.join("&");
    if data.is_empty() {
        return Ok(http);
    }
    if data_is_query {
        http.url.push(if http.url.contains('?') { '&' } else { '?' });
        http.url += &data;
    } else {
        http.body = Some(data);
    }
    Ok(http)
}

/// The words after `curl`, with `-XPOST` as two.
fn arguments(command: &str) -> Result<Vec<String>, String> {
    if command.contains(" $'") {
        return Err("the command has $'…' quoting; put that part in plain quotes".to_owned());
    }
    // A one-line text box has turned each continued line's break into a space.
    let one_line = command.replace(" \\ ", " ").replace("\\\n", " ");
    let words = shlex::split(&one_line).ok_or("a quote in the command is never closed")?;
    let mut arguments = Vec::new();
    for word in words.into_iter().skip(1).filter(|word| !word.trim().is_empty()) {
        match word.split_at_checked(2) {
            Some((option @ ("-X" | "-H" | "-d" | "-u"), value)) if !value.is_empty() => {
                arguments.extend([option.to_owned(), value.to_owned()]);
            }
            _ => arguments.push(word),
        }
    }
    Ok(arguments)
}

fn basic(pair: &str) -> Auth {
    let (user, password) = pair.split_once(':').unwrap_or((pair, ""));
    Auth::Basic { user: user.to_owned(), password: password.to_owned() }
}

fn encoded_pair(pair: &str) -> Result<String, String> {
    let (name, value) = pair.split_once('=').ok_or("--data-urlencode needs name=value")?;
    Ok(format!("{name}={}", percent_encoded(value)))
}

fn add_header(http: &mut Http, line: &str) {
    let (name, value) = match line.split_once(':') {
        Some((name, value)) => (name.trim(), value.trim()),
        None => (line, ""),
    };
    match (&name.to_lowercase()[..], value.strip_prefix("Bearer ")) {
        ("authorization", Some(token)) => http.auth = Auth::Bearer { token: token.to_owned() },
        // The client sets these itself, and a browser's would ask for encodings that it cannot read.
        ("accept-encoding" | "content-length" | "host", _) => {}
        _ => http.headers.push((name.to_owned(), value.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_gives_the_request_that_curl_would_send() {
        for (arguments, settings) in [
            ("-s -m 5 http://h", r#"url: "http://h""#),
            ("-XPUT \\\n --url http://h", r#"url: "http://h", method: "PUT""#),
            ("http://h -da=1 -d b=2", r#"url: "http://h", body: "a=1&b=2""#),
            ("-G http://h?a=1 --data-urlencode 'b=x y'", r#"url: "http://h?a=1&b=x%20y""#),
            ("http://h -u me", r#"url: "http://h", auth: Basic(user: "me", password: "")"#),
            (
                "http://h -H 'authorization: Bearer t'",
                r#"url: "http://h", auth: Bearer(token: "t")"#,
            ),
            ("http://h -H Host:g -b a=1", r#"url: "http://h", headers: [("Cookie", "a=1")]"#),
        ] {
            let text = format!("Project(version: 1, source: Http({settings}), transactions: [])");
            let expected = crate::project::Project::parse(&text, "").unwrap().source;
            let found = parse(&format!("curl {arguments}")).unwrap();
            assert_eq!(Some(crate::project::Source::Http(Box::new(found))), expected);
        }
    }

    #[test]
    fn what_cannot_be_followed_is_refused() {
        for (arguments, words) in [
            ("-s", "no URL"),
            ("http://h http://g", "more than one URL"),
            ("http://h -H", "-H needs a value"),
            ("http://h -d @body.json", "a body in a file"),
            ("http://h -F a=1", "-F is not supported"),
            ("http://h -d $'a'", "plain quotes"),
            ("'http://h", "never closed"),
        ] {
            let why = parse(&format!("curl {arguments}")).unwrap_err();
            assert!(why.contains(words), "{arguments}: {why}");
        }
    }
}

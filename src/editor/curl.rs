//! Reads a curl command, as documentation and browsers give them.

use crate::project::{Auth, Http};

/// Options that take a value and have no bearing on the request.
const SKIPPED: [&str; 8] =
    ["-o", "--output", "-m", "--max-time", "--connect-timeout", "--retry", "-w", "--write-out"];

pub fn parse(command: &str) -> Result<Http, String> {
    if command.contains(" $'") {
        return Err("the command has $'…' quoting; put that part in plain quotes".to_owned());
    }
    // A one-line text box has turned each continued line's break into a space.
    let words = shlex::split(&command.replace(" \\ ", " ").replace("\\\n", " "))
        .ok_or("a quote in the command is never closed")?;
    let (mut http, mut data, mut is_query) = (Http::default(), Vec::new(), false);
    let mut words = words.into_iter().skip(1).filter(|word| !word.trim().is_empty()).flat_map(
        |word| match word.split_at_checked(2) {
            Some((option @ ("-X" | "-H" | "-d" | "-u"), value)) if !value.is_empty() => {
                vec![option.to_owned(), value.to_owned()]
            }
            _ => vec![word],
        },
    );
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(format!("{word} needs a value"));
        match &word[..] {
            "-X" | "--request" => http.method = Some(value()?),
            "-H" | "--header" => header(&mut http, &value()?),
            "-b" | "--cookie" => header(&mut http, &format!("Cookie: {}", value()?)),
            "-A" | "--user-agent" => header(&mut http, &format!("User-Agent: {}", value()?)),
            "-e" | "--referer" => header(&mut http, &format!("Referer: {}", value()?)),
            "--oauth2-bearer" => http.auth = Auth::Bearer { token: value()? },
            "-u" | "--user" => {
                let pair = value()?;
                let (user, password) = pair.split_once(':').unwrap_or((&pair, ""));
                http.auth = Auth::Basic { user: user.to_owned(), password: password.to_owned() };
            }
            "-d" | "--data" | "--data-raw" | "--data-binary" | "--json" => data.push(
                Some(value()?)
                    .filter(|it| !it.starts_with('@'))
                    .ok_or("a body in a file cannot be read; paste the body itself")?,
            ),
            "--data-urlencode" => data.push(
                value()?
                    .split_once('=')
                    .map(|(name, value)| {
                        format!("{name}={}", crate::base::secrets::percent_encoded(value))
                    })
                    .ok_or("--data-urlencode needs name=value")?,
            ),
            "-G" | "--get" => is_query = true,
            "-x" | "--proxy" => http.proxy = Some(value()?),
            "--url" => http.url = value()?,
            "-F" | "--form" | "-T" | "--upload-file" | "-E" | "--cert" => {
                return Err(format!("{word} is not supported"));
            }
            option if SKIPPED.contains(&option) => drop(value()?),
            option if option.starts_with('-') => {}
            _ if http.url.is_empty() && word.contains("://") => http.url = word.clone(),
            _ => {
                return Err(
                    "the command has an option that is not supported, or more than one URL"
                        .to_owned(),
                );
            }
        }
    }
    match data.join("&") {
        data if data.is_empty() => {}
        query if is_query => {
            http.url += &format!("{}{query}", if http.url.contains('?') { '&' } else { '?' })
        }
        body => http.body = Some(body),
    }
    if http.url.is_empty() { Err("the command has no URL".to_owned()) } else { Ok(http) }
}

fn header(http: &mut Http, line: &str) {
    let (name, value) =
        line.split_once(':').map_or((line, ""), |(name, value)| (name.trim(), value.trim()));
    match (&name.to_lowercase()[..], value.strip_prefix("Bearer ")) {
        ("authorization", Some(token)) => http.auth = Auth::Bearer { token: token.to_owned() },
        // The client sets these itself, and a browser's would ask for encodings that it cannot read.
        ("accept-encoding" | "content-length" | "host", _) => {}
        _ => http.headers.push((name.to_owned(), value.to_owned())),
    }
}

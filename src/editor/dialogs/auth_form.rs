//! How a request proves who sends it.

use eframe::egui::Ui;

use super::form;
use super::web_inputs::variant;
use crate::project::Auth;

pub fn ui(ui: &mut Ui, auth: &mut Auth) {
    let blank = String::new;
    let oauth2 = Auth::OAuth2 {
        token_url: blank(),
        client_id: blank(),
        client_secret: blank(),
        scope: None,
        in_body: false,
    };
    let variants = [
        (Auth::Anonymous, "None"),
        (Auth::Basic { user: blank(), password: blank() }, "Basic"),
        (Auth::Bearer { token: blank() }, "Bearer token"),
        (Auth::ApiKey { name: "X-API-Key".into(), key: blank(), in_query: false }, "API key"),
        (oauth2, "OAuth2 client credentials"),
    ];
    variant(ui, "Authentication", auth, &variants);
    match auth {
        Auth::Anonymous => {}
        Auth::Basic { user, password } => {
            form::text(ui, "User", user, "");
            form::secret(ui, "Password", password);
        }
        Auth::Bearer { token } => form::secret(ui, "Token", token),
        Auth::ApiKey { name, key, in_query } => {
            let ways = [(false, "A header"), (true, "A query parameter")];
            form::choice(ui, "Sent as", in_query, &ways);
            form::text(ui, "Its name", name, "");
            form::secret(ui, "Key", key);
        }
        Auth::OAuth2 { token_url, client_id, client_secret, scope, in_body } => {
            form::text(ui, "Token URL", token_url, "");
            form::text(ui, "Client id", client_id, "");
            form::secret(ui, "Client secret", client_secret);
            form::optional(ui, "Scope", scope, "");
            form::tick(ui, "Send the id and secret in the body", in_body);
        }
    }
}

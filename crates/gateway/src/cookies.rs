use axum::http::{HeaderMap, HeaderName, header};
use cookie::{Cookie, SameSite, time::Duration};

use crate::App;

#[derive(Clone, Copy)]
pub enum Jar {
    Session,
    /// A single sign-on that is under way.
    Flow,
}

pub type SetCookie = (HeaderName, String);

impl Jar {
    pub fn read(self, app: &App, headers: &HeaderMap) -> Option<String> {
        let lines =
            headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
        let name = self.name(app);
        lines
            .flat_map(Cookie::split_parse)
            .flatten()
            .find(|cookie| cookie.name() == name)
            .map(|cookie| cookie.value().into())
    }

    /// Lax, not Strict, so that the browser sends it when it comes back from a provider.
    pub fn set(self, app: &App, value: &str, seconds: i64) -> SetCookie {
        let cookie = Cookie::build((self.name(app), value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax);
        (
            header::SET_COOKIE,
            cookie.secure(app.is_https()).max_age(Duration::seconds(seconds)).to_string(),
        )
    }

    pub fn clear(self, app: &App) -> SetCookie {
        self.set(app, "", 0)
    }

    /// Browsers let no sibling domain set a cookie whose name starts with `__Host-`.
    fn name(self, app: &App) -> String {
        let name = match self {
            Self::Session => "cairn_session",
            Self::Flow => "cairn_sso",
        };
        format!("{}{name}", if app.is_https() { "__Host-" } else { "" })
    }
}

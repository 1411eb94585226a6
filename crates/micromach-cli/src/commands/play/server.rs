//! HTTP on loopback: the page's own files, from the binary, and its requests.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use anyhow::{Context, Result, bail};
use oxhttp::Server;
use oxhttp::model::{Body, HeaderValue, Method, Request, Response, StatusCode};

use super::Shared;

const USUAL_PORTS: std::ops::Range<u16> = 7420..7440;

/// A request is small, unless it holds a trace.
const MOST_BYTES: u64 = 64 << 20;

/// Only the page's own scripts run, nothing is fetched from elsewhere, and no other page may frame it.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; \
    style-src 'self' 'unsafe-inline'; img-src data:; font-src data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! page_files {
    ($($name:literal),*) => {
        [$((concat!("/", $name), include_str!(concat!("../../../web/page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = &page_files![
    "index.html",
    "page.css",
    "main.js",
    "actions.js",
    "alternatives.js",
    "chart.js",
    "connection.js",
    "controls.js",
    "diagram.js",
    "dom.js",
    "gauges.js",
    "notices.js",
    "numbers.js",
    "runner.js",
    "skin.js",
    "tables.js",
    "tokens.js",
    "values.js",
    "verdict.js",
    "viewport.js"
];

/// Serves on threads of its own, and gives the address.
pub fn start(port: Option<u16>, shared: &Shared) -> Result<SocketAddr> {
    let Some(port) = port else {
        let usual = USUAL_PORTS.into_iter().find_map(|port| listen(port, shared).ok());
        return usual.map_or_else(|| listen(0, shared), Ok).context("cannot listen on 127.0.0.1");
    };
    match listen(port, shared) {
        Err(error) if error.kind() == io::ErrorKind::AddrInUse => {
            bail!("port {port} is in use: choose another, or leave out --port to get a free one")
        }
        result => result.with_context(|| format!("cannot listen on port {port}")),
    }
}

fn listen(port: u16, shared: &Shared) -> io::Result<SocketAddr> {
    let mut address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    if port == 0 {
        // The server does not tell which port it was given.
        address = TcpListener::bind(address)?.local_addr()?;
    }
    let shared = shared.clone();
    Server::new(move |request| respond(request, &shared)).bind(address).spawn().map(|_| address)
}

fn respond(request: &mut Request<Body>, shared: &Shared) -> Response<Body> {
    if !is_from_here(request) {
        return text(
            StatusCode::FORBIDDEN,
            "the workbench answers only its own page, at 127.0.0.1 or localhost",
        );
    }
    match (request.method(), request.uri().path()) {
        (&Method::POST, "/command") => command(request, shared),
        (&Method::GET, "/revision") => text(StatusCode::OK, shared.lock().revision.to_string()),
        (&Method::GET, "/") => file("/index.html"),
        (&Method::GET, "/diagram.css") => reply(StatusCode::OK, "text/css", micromach_diagram::STYLE),
        (&Method::GET, path) => file(path),
        _ => text(StatusCode::METHOD_NOT_ALLOWED, "no such request"),
    }
}

fn header<'a>(request: &'a Request<Body>, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Another site's page could reach loopback directly, or through a name of its own that resolves to it.
/// The port is not compared, so that it can be forwarded.
fn is_from_here(request: &Request<Body>) -> bool {
    let Some(host) = header(request, "host") else { return false };
    let is_local = request.uri().authority().is_some_and(|authority| {
        authority == host && matches!(authority.host(), "127.0.0.1" | "localhost" | "[::1]")
    });
    let is_same_origin = header(request, "origin").is_none_or(|it| it.strip_prefix("http://") == Some(host));
    let is_visit = request.uri().path() == "/" && header(request, "sec-fetch-dest") == Some("document");
    let is_own_fetch = matches!(header(request, "sec-fetch-site"), None | Some("same-origin" | "none"));
    is_local && is_same_origin && (is_own_fetch || is_visit)
}

fn command(request: &mut Request<Body>, shared: &Shared) -> Response<Body> {
    // No form can send this type, and no other origin's script without asking first.
    if header(request, "content-type") != Some("application/json") {
        return text(StatusCode::UNSUPPORTED_MEDIA_TYPE, "a command is application/json");
    }
    if request.body().len().is_some_and(|length| length > MOST_BYTES) {
        return text(StatusCode::PAYLOAD_TOO_LARGE, format!("the limit is {} MiB", MOST_BYTES >> 20));
    }
    let body = io::BufReader::new(request.body_mut().take(MOST_BYTES));
    match serde_json::from_reader::<_, super::request::Request>(body) {
        Ok(request) => reply(StatusCode::OK, "application/json", request.answer(shared).to_string()),
        Err(error) => text(StatusCode::BAD_REQUEST, format!("not a command: {error}")),
    }
}

fn file(path: &str) -> Response<Body> {
    let Some(&(_, content)) = FILES.iter().find(|(name, _)| *name == path) else {
        return text(StatusCode::NOT_FOUND, "the workbench serves only its own page");
    };
    let media_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        _ => "text/javascript",
    };
    reply(StatusCode::OK, media_type, content)
}

fn text(status: StatusCode, message: impl Into<Body>) -> Response<Body> {
    reply(status, "text/plain; charset=utf-8", message)
}

fn reply(status: StatusCode, media_type: &'static str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    for (name, value) in [
        ("content-type", media_type),
        ("content-security-policy", POLICY),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("cache-control", "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

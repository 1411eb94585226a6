//! HTTP on loopback: the page's own files, from the binary, and its requests.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::{io, thread};

use anyhow::{Context, Result, bail};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::HeaderValue;
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::TokioIo;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Shared;
use super::drawing::Question;
use super::peer::Peer;

type Request = hyper::Request<Incoming>;
type Response = hyper::Response<Full<Bytes>>;

const USUAL_PORTS: std::ops::Range<u16> = 7420..7440;

/// A request is small, unless it holds a trace or a model.
const MOST_BODY_BYTES: usize = 64 << 20;

/// A browser sends the cookies of every server on localhost, whatever its port: up to 180, of 4 KiB each.
const MOST_HEADER_BYTES: usize = 1 << 20;

/// Past this, hyper refuses headers itself, and cannot say why.
const MOST_BUFFERED_BYTES: usize = 8 * MOST_HEADER_BYTES;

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
    "frame.css",
    "main.js",
    "actions.js",
    "alternatives.js",
    "browsing/browser.js",
    "browsing/browsing.css",
    "browsing/finder.js",
    "browsing/folding.js",
    "browsing/key.js",
    "browsing/menu.js",
    "browsing/outlook.js",
    "browsing/trail.js",
    "chart.js",
    "clearings.js",
    "connection.js",
    "controls.js",
    "diagram.js",
    "dom.js",
    "drawing/canvas.js",
    "drawing/code.js",
    "drawing/desk.js",
    "drawing/draft.js",
    "drawing/drawing.css",
    "drawing/drop.js",
    "drawing/editor.js",
    "drawing/inspector.js",
    "drawing/palette.js",
    "drawing/pane.js",
    "drawing/selector.js",
    "drawing/sketch.js",
    "drawing/splice.js",
    "gauges.js",
    "memory.js",
    "notices.js",
    "numbers.js",
    "panes.js",
    "plays.js",
    "renaming.js",
    "runner.js",
    "skin.js",
    "story.js",
    "table.js",
    "tables.js",
    "tabs.js",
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
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let shared = shared.clone();
    thread::Builder::new().spawn(move || {
        runtime.block_on(async {
            loop {
                if let Ok((stream, peer)) = listener.accept().await {
                    tokio::spawn(converse(stream, Peer::new(address.port(), peer), shared.clone()));
                }
            }
        })
    })?;
    Ok(address)
}

async fn converse(stream: tokio::net::TcpStream, peer: Peer, shared: Shared) {
    let service = service_fn(|request| serve(request, &peer, shared.clone()));
    // A broken connection is the browser's to report.
    _ = stream.set_nodelay(true);
    _ = http1::Builder::new()
        .half_close(true)
        .max_buf_size(MOST_BUFFERED_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

async fn serve(mut request: Request, peer: &Peer, shared: Shared) -> Result<Response, Infallible> {
    let response = respond(&mut request, peer, shared).await;
    // A browser that is cut off while it sends shows no answer.
    while let Some(Ok(_)) = request.body_mut().frame().await {}
    Ok(response)
}

async fn respond(request: &mut Request, peer: &Peer, shared: Shared) -> Response {
    if !is_from_here(request) {
        return text(
            StatusCode::FORBIDDEN,
            "the workbench answers only its own page, at 127.0.0.1 or localhost",
        );
    }
    let header_sizes = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len());
    if header_sizes.sum::<usize>() > MOST_HEADER_BYTES {
        let limit = MOST_HEADER_BYTES >> 20;
        return text(
            StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE,
            format!("the limit for headers is {limit} MiB: clear the browser's cookies for this address"),
        );
    }
    match (request.method(), request.uri().path()) {
        (&Method::POST, "/command") => {
            post(request, move |it: super::request::Request| it.answer(&shared)).await
        }
        // A browser names the origin of every POST, and nothing but the page has a reason to send this one.
        (&Method::POST, "/edit") if header(request, "origin").is_none() => {
            text(StatusCode::FORBIDDEN, "the workbench takes edits only from its own page")
        }
        (&Method::POST, "/edit") if peer.is_stranger() => {
            text(StatusCode::FORBIDDEN, "only the user who started the workbench may see and edit its text")
        }
        (&Method::POST, "/edit") => post(request, move |it: Question| it.answer(&shared)).await,
        (&Method::GET, "/revision") => {
            aside(move || text(StatusCode::OK, shared.lock().revision.to_string())).await
        }
        (&Method::GET, "/") => file("/index.html"),
        (&Method::GET, "/diagram.css") => reply(StatusCode::OK, "text/css", micromach_diagram::STYLE),
        (&Method::GET, "/key.svg") => reply(StatusCode::OK, "image/svg+xml", micromach_diagram::key_svg()),
        (&Method::GET, path) => file(path),
        _ => text(StatusCode::METHOD_NOT_ALLOWED, "no such request"),
    }
}

/// The session may be busy for long, so another thread waits for it.
async fn aside(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.unwrap_or_else(|panic| text(StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()))
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Another site's page could reach loopback directly, or through a name of its own that resolves to it.
/// The port is not compared, so that it can be forwarded.
fn is_from_here(request: &Request) -> bool {
    let Some(host) = header(request, "host") else { return false };
    let is_local = request.uri().authority().is_none_or(|authority| authority == host)
        && host.parse::<Authority>().is_ok_and(|it| matches!(it.host(), "127.0.0.1" | "localhost" | "[::1]"));
    let is_same_origin = header(request, "origin").is_none_or(|it| it.strip_prefix("http://") == Some(host));
    let is_visit = request.uri().path() == "/" && header(request, "sec-fetch-dest") == Some("document");
    let is_own_fetch = matches!(header(request, "sec-fetch-site"), None | Some("same-origin" | "none"));
    is_local && is_same_origin && (is_own_fetch || is_visit)
}

async fn post<Asked: DeserializeOwned>(
    request: &mut Request,
    answer: impl FnOnce(Asked) -> Value + Send + 'static,
) -> Response {
    // No form can send this type, and no other origin's script without asking first.
    if header(request, "content-type") != Some("application/json") {
        return text(StatusCode::UNSUPPORTED_MEDIA_TYPE, "a command is application/json");
    }
    let too_large =
        || text(StatusCode::PAYLOAD_TOO_LARGE, format!("the limit is {} MiB", MOST_BODY_BYTES >> 20));
    if request.body().size_hint().lower() > MOST_BODY_BYTES as u64 {
        return too_large();
    }
    let body = match Limited::new(request.body_mut(), MOST_BODY_BYTES).collect().await {
        Ok(body) => body.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => return too_large(),
        Err(error) => return text(StatusCode::BAD_REQUEST, format!("not a command: {error}")),
    };
    aside(move || match serde_json::from_slice(&body) {
        Ok(asked) => reply(StatusCode::OK, "application/json", answer(asked).to_string()),
        Err(error) => text(StatusCode::BAD_REQUEST, format!("not a command: {error}")),
    })
    .await
}

fn file(path: &str) -> Response {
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

fn text(status: StatusCode, message: impl Into<Bytes>) -> Response {
    reply(status, "text/plain; charset=utf-8", message)
}

fn reply(status: StatusCode, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    for (name, value) in [
        ("content-type", media_type),
        ("content-security-policy", POLICY),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("cache-control", "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

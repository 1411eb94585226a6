//! A session's messages, from `initialize` to `exit`.

use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::server::{Failure, Server};

/// How often it looks for files that have changed on disk. Not every client watches them.
const POLL: Duration = Duration::from_millis(500);
/// Compiling text that nests to the limit takes more than some systems give a thread.
const STACK: usize = 16 << 20;

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client had asked it to shut down.
    Orderly,
    /// The client went away, or sent `exit`, without that.
    Abrupt,
}

/// Serves one client until it sends `exit` or closes the input.
///
/// # Errors
/// The output cannot be written, or a thread cannot be started.
pub fn serve(input: impl Read + Send + 'static, output: impl Write + Send) -> io::Result<Ending> {
    let (sender, incoming) = mpsc::channel();
    thread::Builder::new().spawn(move || read(input, &sender))?;
    let run = move || {
        let (output, queue) = (BufWriter::new(output), VecDeque::new());
        Session { output, queue, server: None, is_shut_down: false }.run(&incoming)
    };
    thread::scope(|scope| {
        let session = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, run)?;
        session.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Reads ahead, so that the session sees how much is waiting. It passes over a message that it cannot read.
fn read(input: impl Read, sender: &Sender<Message>) {
    let mut input = BufReader::new(input);
    loop {
        match Message::read(&mut input) {
            Ok(Some(message)) => _ = sender.send(message),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                _ = writeln!(io::stderr(), "passed over a message: {:.300}", error.to_string());
            }
            Ok(None) | Err(_) => return,
        }
    }
}

struct Session<W: Write> {
    output: BufWriter<W>,
    queue: VecDeque<Message>,
    /// There is none before `initialize`, or after `shutdown`.
    server: Option<Server>,
    is_shut_down: bool,
}

impl<W: Write> Session<W> {
    fn run(mut self, incoming: &Receiver<Message>) -> io::Result<Ending> {
        let mut polled = Instant::now();
        loop {
            self.queue.extend(incoming.try_iter());
            match self.queue.pop_front() {
                Some(Message::Notification(it)) if it.method == "exit" => break,
                Some(Message::Notification(it)) => {
                    _ = self.guarded(|server| server.hear(&it.method, it.params))?
                }
                Some(Message::Request(request)) => self.answer(request)?,
                Some(Message::Response(_)) => {}
                // Only when nothing waits is the text worth checking, so a burst of keystrokes gets one check.
                None => {
                    if polled.elapsed() >= POLL {
                        self.guarded(Server::poll)?;
                        polled = Instant::now();
                    }
                    for published in self.guarded(Server::diagnostics)?.unwrap_or_default() {
                        self.notify("textDocument/publishDiagnostics", json!(published))?;
                    }
                    match incoming.recv_timeout(POLL) {
                        Err(RecvTimeoutError::Disconnected) => break,
                        received => self.queue.extend(received.ok()),
                    }
                }
            }
        }
        Ok(if self.is_shut_down { Ending::Orderly } else { Ending::Abrupt })
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let cancels = |message: &Message| match message {
            Message::Notification(it) => it.method == "$/cancelRequest" && it.params["id"] == json!(id),
            _ => false,
        };
        let failure = |code, message: &str| Err(Failure(code, message.into()));
        let result = match (&*method, &self.server) {
            _ if self.is_shut_down => failure(ErrorCode::InvalidRequest, "the server has been shut down"),
            ("initialize", None) => Ok(self.server.insert(Server::new(&params)).introduction()),
            ("initialize", Some(_)) => {
                failure(ErrorCode::InvalidRequest, "the server is initialized already")
            }
            (_, None) => failure(ErrorCode::ServerNotInitialized, "the first request is `initialize`"),
            ("shutdown", _) => {
                (self.server, self.is_shut_down) = (None, true);
                Ok(Value::Null)
            }
            _ if self.queue.iter().any(cancels) => failure(ErrorCode::RequestCanceled, "it was cancelled"),
            _ => (self.guarded(|server| server.answer(&method, params))?)
                .unwrap_or_else(|| failure(ErrorCode::InternalError, "micromach met a fault of its own")),
        };
        let response = match result {
            Ok(value) => Response { id, response_result: Ok(value) },
            Err(Failure(code, message)) => Response::new_err(id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    /// A fault of the server's own costs one answer, and not the session.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Server) -> T) -> io::Result<Option<T>> {
        let Some(server) = &mut self.server else { return Ok(None) };
        let done = catch_unwind(AssertUnwindSafe(|| work(server))).ok();
        if done.is_none() {
            let message = "micromach met a fault of its own; its standard error tells where";
            self.notify("window/logMessage", json!({"type": 1, "message": message}))?;
        }
        Ok(done)
    }

    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        Message::from(Notification { method: method.into(), params }).write(&mut self.output)
    }
}

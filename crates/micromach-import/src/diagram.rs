//! A diagram as its author drew it, whichever tool saved it. Labels are still text.

/// The tools read some of the same drawings differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Flash,
    Io,
}

#[derive(Debug)]
pub struct Diagram {
    pub tool: Tool,
    /// In the order in which the tool serves them.
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// The formulas that `D`, `S`, `ST` and `M` stand for.
    pub luck: [String; 4],
    /// What the file says of itself, such as its author, each with what it is.
    pub facts: Vec<(&'static str, String)>,
    /// Text labels, and the captions of groups, layers and charts, each with what it is.
    pub texts: Vec<(&'static str, String)>,
    /// What the reader had to leave out.
    pub notes: Vec<String>,
}

/// A kind of luck, as an index of [`Diagram::luck`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Luck {
    Dice,
    Skill,
    Strategy,
    Multiplayer,
}

#[derive(Debug)]
pub struct Node {
    pub id: String,
    pub kind: Kind,
    pub caption: String,
    /// The group that it is a member of, as the stem of a name.
    pub group: String,
    pub activation: Activation,
    pub pushes: bool,
    pub takes_all: bool,
    /// Of the resources that it starts with or makes.
    pub colour: String,
    pub centre: (f64, f64),
    /// What the reader had to leave out.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub enum Kind {
    Pool {
        start: f64,
        capacity: Option<f64>,
        overflows: bool,
    },
    Source,
    Drain,
    Gate {
        luck: Option<Luck>,
    },
    Converter,
    Trader,
    Delay {
        is_queue: bool,
    },
    Register {
        formula: String,
        limits: Limits,
    },
    /// An interactive register.
    Dial {
        start: f64,
        step: f64,
        limits: Limits,
    },
    End,
    Player {
        script: String,
    },
}

impl Kind {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Pool { .. } => "pool",
            Self::Source => "source",
            Self::Drain => "drain",
            Self::Gate { .. } => "gate",
            Self::Converter => "converter",
            Self::Trader => "trader",
            Self::Delay { is_queue: false } => "delay",
            Self::Delay { is_queue: true } => "queue",
            Self::Register { .. } | Self::Dial { .. } => "register",
            Self::End => "end",
            Self::Player { .. } => "player",
        }
    }

    pub fn converts(&self) -> bool {
        matches!(self, Self::Converter | Self::Trader)
    }

    /// Whether resources leave it with the colour that they came with.
    pub fn keeps_colours(&self) -> bool {
        matches!(self, Self::Pool { .. } | Self::Gate { .. } | Self::Delay { .. })
    }

    /// Whether its outputs can be pulled.
    pub fn is_store(&self) -> bool {
        matches!(self, Self::Pool { .. } | Self::Source)
    }

    pub fn gives(&self) -> bool {
        self.is_store() || self.keeps_colours() || self.converts()
    }

    pub fn takes(&self) -> bool {
        matches!(self, Self::Drain) || self.keeps_colours() || self.converts()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Passive,
    Automatic,
    Interactive,
    OnStart,
}

impl Activation {
    /// As it stands before a kind in a model, with its space.
    pub fn word(self) -> &'static str {
        match self {
            Self::Passive => "",
            Self::Automatic => "auto ",
            Self::Interactive => "user ",
            Self::OnStart => "start ",
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub least: Option<f64>,
    pub most: Option<f64>,
}

/// A resource connection or a state connection.
#[derive(Debug)]
pub struct Link {
    pub is_flow: bool,
    pub from: End,
    pub to: End,
    pub label: String,
    pub interval: String,
    pub caption: String,
    pub colour: String,
    /// It takes or counts only its colour.
    pub filters: bool,
    /// Its resources arrive one by one within a step, and conditions see the values between.
    pub is_gradual: bool,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Node(usize),
    Link(usize),
    /// A text, a box or a chart.
    Decoration(&'static str),
    Loose,
}

impl End {
    pub fn node(self) -> Option<usize> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }
}

//! The kinds of diagnostic. `docs/diagnostics.md` describes each; a code is never reused.

macro_rules! codes {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Code {
            $($name,)*
        }

        impl Code {
            pub(crate) fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

codes! {
    MoreErrors "E000"
    Syntax "E001"
    StrayCharacter "E002"
    Unclosed "E003"
    ReservedWord "E004"
    Spelling "E005"
    MisplacedOption "E006"
    RepeatedOption "E007"
    ConflictingModifiers "E008"
    BadInterval "E009"
    BadRange "E010"
    BadCall "E011"
    UnknownName "E012"
    UnknownDefinition "E013"
    DeclaredTwice "E014"
    NoMembers "E015"
    NotANode "E016"
    FlowIntoSource "E017"
    FlowOutOfDrain "E018"
    ShareOfNothing "E019"
    MisplacedCarry "E020"
    InstantInput "E021"
    GateCycle "E022"
    MisplacedOperand "E023"
    DependsOnItself "E024"
    NotConstant "E025"
    OutOfRange "E026"
    AtAboveMax "E027"
    NotARef "E028"
    UnboundRef "E029"
    BoundTwice "E030"
    TooManyArguments "E031"
    ContainsItself "E032"
    EndInDefinition "E033"
    UnrelatedPools "E034"
    NeedsSum "E035"
    BadSum "E036"
    BindingLeavesInstance "E037"
    HandleCollision "E038"
    TextLimit "E039"
    NestingLimit "E040"
    SizeLimit "E041"
    DelayLimit "E042"
    MovedTwoWays "E045"
    MoveCycle "E046"
    MovedToNothing "E047"
    MoveAcrossPool "E048"
    MissingSource "E049"
    BadFileName "E050"
    Misplaced "E051"
    BadKey "E052"
    UnknownColumn "E053"
    UnknownRow "E054"
    BadCell "E055"
    WrongValue "E056"
    BadSubscript "E057"
    FamilyClash "E058"
    WrongKind "E059"
    BadArguments "E060"
    CallsItself "E061"
    NotATable "E080"
    RepeatedColumn "E081"

    MoreWarnings "W000"
    IgnoredModifier "W001"
    NeverMoves "W002"
    MovedTwice "W003"
    NoCommonUnit "W004"
    UnknownUnit "W005"
    UnknownParameter "W006"
    NotMarked "W007"
    AlwaysZero "W008"
    FractionLost "W009"
    PaymentLost "W010"
    SourceStalls "W011"
    DeliveredTooLate "W012"
    Percentages "W013"
    NothingToDelete "W014"
    UndefinedConstant "W015"
    RateOutOfRange "W016"
    ConstantCondition "W017"
    RequiredDraw "W018"
    DoubtfulCell "W019"
    AlwaysRefused "W020"
    NoSuchKey "W021"
}

impl Code {
    pub(crate) fn is_error(self) -> bool {
        (self as u8) < Self::MoreWarnings as u8
    }
}

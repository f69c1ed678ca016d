//! Everything that the menus, the shortcuts and the palette can do.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::document::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    OpenTyped,
    Paste,
    Connect,
    Save,
    SaveAs,
    Close,
    Quit,
    Undo,
    Redo,
    AddField,
    AddFormula,
    AddCondition,
    HideFields,
    DeleteFields,
    FieldDetails,
    RenamePrefix,
    Filter,
    BuildTable,
    ChooseFields,
    KeepOnly,
    Fold,
    RemoveEmpty,
    ReplaceInNames,
    FindTransaction,
    CollapseTree,
    NextPanel,
    ShowDiagram,
    ExportDiagram,
    ExportDictionary,
    OpenInSpreadsheet,
    AddTransaction,
    EditTransaction,
    HideTransaction,
    DeleteTransaction,
    Hoist,
    Palette,
    ShowPreview,
    ShowProblems,
    ShowLastRun,
    ZoomIn,
    ZoomOut,
    ZoomReset,
    SystemTheme,
    LightTheme,
    DarkTheme,
    Source,
    Reading,
    Detection,
    Lookups,
    Output,
    Reload,
    Refresh,
    RefreshOther,
    Run,
    Cancel,
    CopyAsShell,
    Paths,
    About,
}

use Command::*;

/// Each menu in groups.
pub const MENUS: [(&str, &[&[Command]]); 5] = [
    (
        "File",
        &[
            &[Open, OpenTyped, Paste, Connect],
            &[Save, SaveAs],
            &[OpenInSpreadsheet, ExportDictionary, ExportDiagram],
            &[Close, Quit],
        ],
    ),
    (
        "Edit",
        &[
            &[Undo, Redo],
            &[BuildTable, ChooseFields, ReplaceInNames, RemoveEmpty],
            &[AddField, AddFormula, FieldDetails, RenamePrefix, HideFields, DeleteFields, Filter],
            &[
                AddTransaction,
                EditTransaction,
                AddCondition,
                Hoist,
                Fold,
                HideTransaction,
                KeepOnly,
                DeleteTransaction,
            ],
        ],
    ),
    (
        "View",
        &[
            &[Palette, NextPanel, FindTransaction, CollapseTree],
            &[ShowPreview, ShowProblems, ShowLastRun, ShowDiagram],
            &[ZoomIn, ZoomOut, ZoomReset],
            &[SystemTheme, LightTheme, DarkTheme],
        ],
    ),
    (
        "Project",
        &[
            &[Source, Reading, Detection, Lookups, Output],
            &[Reload, Refresh, RefreshOther],
            &[Run, Cancel, CopyAsShell],
        ],
    ),
    ("Help", &[&[Paths, About]]),
];

impl Command {
    pub fn all() -> impl Iterator<Item = Command> {
        MENUS.iter().flat_map(|(_, groups)| groups.iter().copied().flatten().copied())
    }

    pub fn label(self) -> &'static str {
        match self {
            Open => "Open…",
            OpenTyped => "Open a path or URL…",
            Paste => "Paste JSON…",
            Connect => "Connect to a service or mailbox…",
            Save => "Save",
            SaveAs => "Save as…",
            Close => "Close project",
            Quit => "Quit",
            Undo => "Undo",
            Redo => "Redo",
            BuildTable => "Build a table…",
            ChooseFields => "Choose fields…",
            KeepOnly => "Keep only the selected tables",
            Fold => "Fold into their parents",
            RemoveEmpty => "Remove empty fields",
            ReplaceInNames => "Find and replace in names…",
            FindTransaction => "Find a transaction",
            CollapseTree => "Collapse or expand the tree",
            NextPanel => "Next panel",
            ShowDiagram => "Show diagram",
            ExportDiagram => "Export as SVG…",
            ExportDictionary => "Export a data dictionary…",
            OpenInSpreadsheet => "Open in a spreadsheet",
            AddField => "Add field",
            AddFormula => "Add formula…",
            AddCondition => "Keep rows where…",
            HideFields => "Hide or show fields",
            HideTransaction => "Hide or show transaction",
            Lookups => "Lookups…",
            DeleteFields => "Delete fields",
            FieldDetails => "Field details…",
            RenamePrefix => "Rename by prefix…",
            Filter => "Filter fields",
            AddTransaction => "Add transaction…",
            EditTransaction => "Rename or edit transaction…",
            DeleteTransaction => "Delete transaction",
            Hoist => "Hoist into numbered columns…",
            Palette => "Command palette…",
            ShowPreview => "Show preview",
            ShowProblems => "Show problems",
            ShowLastRun => "Show last run",
            ZoomIn => "Zoom in",
            ZoomOut => "Zoom out",
            ZoomReset => "Actual size",
            SystemTheme => "Follow the system's theme",
            LightTheme => "Light theme",
            DarkTheme => "Dark theme",
            Source => "Source…",
            Reading => "Reading options…",
            Detection => "Detection options…",
            Output => "Output…",
            Reload => "Reload the sample",
            Refresh => "Refresh schema",
            RefreshOther => "Refresh from other samples…",
            Run => "Run",
            Cancel => "Cancel the run",
            CopyAsShell => "Copy command",
            Paths => "Paths and keys…",
            About => "About Rowsmith…",
        }
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
        let (modifiers, key) = match self {
            Open => (Modifiers::COMMAND, Key::O),
            OpenTyped => (Modifiers::COMMAND, Key::L),
            Save => (Modifiers::COMMAND, Key::S),
            SaveAs => (SHIFTED, Key::S),
            Close => (Modifiers::COMMAND, Key::W),
            Quit => (Modifiers::COMMAND, Key::Q),
            Undo => (Modifiers::COMMAND, Key::Z),
            Redo => (SHIFTED, Key::Z),
            BuildTable => (Modifiers::COMMAND, Key::B),
            ChooseFields => (SHIFTED, Key::B),
            ReplaceInNames => (Modifiers::COMMAND, Key::H),
            FindTransaction => (Modifiers::COMMAND, Key::T),
            NextPanel => (Modifiers::NONE, Key::F6),
            ShowDiagram => (Modifiers::COMMAND, Key::Num4),
            AddField => (Modifiers::COMMAND, Key::N),
            AddFormula => (Modifiers::COMMAND, Key::E),
            AddCondition => (SHIFTED, Key::F),
            AddTransaction => (SHIFTED, Key::N),
            FieldDetails => (Modifiers::COMMAND, Key::I),
            Filter => (Modifiers::COMMAND, Key::F),
            Palette => (Modifiers::COMMAND, Key::P),
            ShowPreview => (Modifiers::COMMAND, Key::Num1),
            ShowProblems => (Modifiers::COMMAND, Key::Num2),
            ShowLastRun => (Modifiers::COMMAND, Key::Num3),
            ZoomIn => (Modifiers::COMMAND, Key::Plus),
            ZoomOut => (Modifiers::COMMAND, Key::Minus),
            ZoomReset => (Modifiers::COMMAND, Key::Num0),
            Refresh => (Modifiers::NONE, Key::F5),
            Run => (Modifiers::COMMAND, Key::R),
            Paths => (Modifiers::NONE, Key::F1),
            _ => return None,
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    /// The command whose keys were just pressed.
    pub fn pressed(context: &egui::Context) -> Option<Command> {
        let second_shortcuts = [
            (Redo, KeyboardShortcut::new(Modifiers::COMMAND, Key::Y)),
            (Palette, KeyboardShortcut::new(Modifiers::COMMAND, Key::K)),
        ];
        let mut all: Vec<_> = Command::all()
            .filter_map(|command| Some((command, command.shortcut()?)))
            .chain(second_shortcuts)
            .collect();
        // A shortcut without Shift also matches with it, so those that have it go first.
        all.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
        let is_typing = context.text_edit_focused();
        for (command, shortcut) in all {
            let belongs_to_text = is_typing && matches!(command, Undo | Redo);
            if !belongs_to_text && context.input_mut(|input| input.consume_shortcut(&shortcut)) {
                return Some(command);
            }
        }
        None
    }

    pub fn is_enabled(self, state: State) -> bool {
        let document = state.document;
        let is_mapped = document.is_some_and(|open| !open.project.transactions.is_empty());
        match self {
            Open | OpenTyped | Paste | Connect | Quit | Palette | ZoomIn | ZoomOut | ZoomReset
            | SystemTheme | LightTheme | DarkTheme | Paths | About => true,
            Close | Source | Reading | Detection | Reload => document.is_some(),
            Save | SaveAs | AddField | RenamePrefix | Filter | AddTransaction | EditTransaction
            | DeleteTransaction | ShowPreview | ShowProblems | ShowLastRun | Output | Refresh
            | RefreshOther | CopyAsShell | AddFormula | AddCondition | HideTransaction
            | Lookups | BuildTable | ChooseFields | KeepOnly | RemoveEmpty | ReplaceInNames
            | FindTransaction | CollapseTree | NextPanel | ShowDiagram | ExportDiagram
            | ExportDictionary | OpenInSpreadsheet => is_mapped,
            Undo => document.and_then(Document::undo_label).is_some(),
            Redo => document.and_then(Document::redo_label).is_some(),
            DeleteFields | HideFields | FieldDetails => is_mapped && state.has_fields_selected,
            Hoist | Fold => is_mapped && state.has_child_selected,
            Cancel => state.is_running,
            Run => is_mapped && !state.is_running,
        }
    }
}

/// What decides whether a command can be given. The default is that of the start screen.
#[derive(Clone, Copy, Default)]
pub struct State<'a> {
    pub document: Option<&'a Document>,
    pub has_fields_selected: bool,
    pub has_child_selected: bool,
    pub is_running: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_label_or_a_shortcut() {
        let all = Vec::from_iter(Command::all());
        for (number, one) in all.iter().enumerate() {
            for other in &all[..number] {
                assert_ne!(one.label(), other.label());
                assert!(one.shortcut().is_none() || one.shortcut() != other.shortcut(), "{one:?}");
            }
        }
    }
}

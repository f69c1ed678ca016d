//! The columns of the field grid, and the ids of what is in them.

use eframe::egui::Id;

/// Those that the keyboard can be on. Their `Debug` names are in the cells' accessible names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum GridColumn {
    #[default]
    Name,
    Path,
    Type,
    Relative,
    Key,
    Filled,
}

impl GridColumn {
    /// In the order of their declaration.
    pub const ALL: [GridColumn; 6] = [
        GridColumn::Name,
        GridColumn::Path,
        GridColumn::Type,
        GridColumn::Relative,
        GridColumn::Key,
        GridColumn::Filled,
    ];

    pub fn label(self) -> &'static str {
        match self {
            GridColumn::Name => "Field name",
            GridColumn::Path => "Path or formula",
            GridColumn::Type => "Type",
            GridColumn::Relative => "Relative",
            GridColumn::Key => "Key",
            GridColumn::Filled => "Filled",
        }
    }

    /// The first stays where it is.
    pub fn previous(self) -> GridColumn {
        GridColumn::ALL[(self as usize).saturating_sub(1)]
    }

    /// The last stays where it is.
    pub fn next(self) -> GridColumn {
        GridColumn::ALL.get(self as usize + 1).copied().unwrap_or(self)
    }

    pub fn is_text(self) -> bool {
        matches!(self, GridColumn::Name | GridColumn::Path)
    }

    /// Whether a single click changes the field.
    pub fn is_control(self) -> bool {
        matches!(self, GridColumn::Type | GridColumn::Relative | GridColumn::Key)
    }
}

pub fn grid_id() -> Id {
    Id::unique("field grid")
}

pub fn filter_id() -> Id {
    grid_id().with("filter")
}

pub fn type_menu_id(number: usize) -> Id {
    grid_id().with((number, "type menu"))
}

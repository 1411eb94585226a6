//! Starts the add-on's part in the editor. Godot enables a native plugin by itself, but not one in GDScript.

use godot::classes::{EditorExportPlugin, EditorPlugin, GDScript, IEditorPlugin};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct MicromachEditorPlugin {
    used_files: Option<Gd<EditorExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for MicromachEditorPlugin {
    fn enter_tree(&mut self) {
        // Godot has said why, if the script does not load.
        let Ok(mut script) = try_load::<GDScript>("res://addons/micromach/used_files.gd") else { return };
        let Ok(plugin) = script.instantiate(&[]).try_to::<Gd<EditorExportPlugin>>() else { return };
        self.base_mut().add_export_plugin(&plugin);
        self.used_files = Some(plugin);
    }

    fn exit_tree(&mut self) {
        if let Some(plugin) = self.used_files.take() {
            self.base_mut().remove_export_plugin(&plugin);
        }
    }
}

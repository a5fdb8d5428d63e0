#pragma once

#include "base/parcel.hpp"
#include "sketch/input.hpp"
#include "sketch/panel.hpp"

/// The records that a core and its page exchange. `web/src/wasm/records.ts` has the other end of each.
namespace limn::web {

void read_input(ParcelReader& parcel, sketch::Input& input);
/// Passes on what the user has done to the widgets.
void read_edits(ParcelReader& parcel, sketch::Form& form);

void write_controls(ParcelWriter& parcel, sketch::Form& form);
void write_diagnostic(ParcelWriter& parcel, const Diagnostic& diagnostic);

}  // namespace limn::web

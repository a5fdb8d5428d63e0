#pragma once

#include <cstddef>
#include <cstdint>

namespace limn::web {

struct PictureHeader {
  uint32_t width;
  uint32_t height;
  uint32_t deep;
  uint32_t linear;
};

}  // namespace limn::web

// What `web/src/wasm/page.ts` provides. Some calls stage bytes, which the next `limn_page_take` copies.
// NOLINTBEGIN(readability-identifier-naming): each ends in the name of its method there.
extern "C" {

/// Stages the file and gives its size, or gives -1.
int32_t limn_page_file(const char* path, size_t length);
/// Stages the pixels of an image file, if the page could decode it.
bool limn_page_picture(const char* bytes, size_t size, limn::web::PictureHeader* header);
void limn_page_take(void* target);

/// Gives a number for the source.
uint32_t limn_page_openMedia(uint32_t kind, const char* path, size_t length, int32_t device);
/// Stages a newer frame and gives -1, or stages a parcel with an error's id and message and gives its size, or gives 0.
int32_t limn_page_takeMedia(uint32_t source, double time, limn::web::PictureHeader* header);
void limn_page_closeMedia(uint32_t source);

void limn_page_print(const char* lines, size_t length);
void limn_page_report(const uint32_t* diagnostic);
void limn_page_showErrors(const uint32_t* diagnostics);
void limn_page_showControls(const uint32_t* forms);
void limn_page_trace(const uint32_t* call);
}
// NOLINTEND(readability-identifier-naming)

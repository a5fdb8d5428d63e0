#include "app/window.hpp"

#include <SDL.h>
#include <SDL_vulkan.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.hpp"

namespace limn::app {
namespace {

Failure no_window() {
  return fail_system("no-window", "cannot open a window ({}); without a display, use --headless or limn render",
                     SDL_GetError());
}

std::string key_name(SDL_Keycode key) {
  switch (key) {
    case SDLK_RETURN:
    case SDLK_KP_ENTER: return "enter";
    case SDLK_LSHIFT:
    case SDLK_RSHIFT: return "shift";
    case SDLK_LCTRL:
    case SDLK_RCTRL: return "control";
    case SDLK_LALT:
    case SDLK_RALT: return "alt";
    case SDLK_LGUI:
    case SDLK_RGUI: return "meta";
    default: return SDL_GetKeyName(key);
  }
}

/// A name can be held twice, as "shift" can.
void handle_key(const SDL_KeyboardEvent& event, sketch::Input& input) {
  if (event.repeat != 0) return;
  std::string name = key_name(event.keysym.sym);
  if (event.state == SDL_PRESSED) {
    input.events.keys_pressed.push_back(name);
    input.keys.push_back(std::move(name));
  } else if (const auto held = std::ranges::find(input.keys, name); held != input.keys.end()) {
    input.keys.erase(held);
  }
}

/// Whether it does something to a text other than add to it.
bool is_editing_key(const SDL_Event& event) {
  if (event.type != SDL_KEYDOWN && event.type != SDL_KEYUP) return false;
  const SDL_Keysym& key = event.key.keysym;
  return key.sym < SDLK_SPACE || key.sym >= SDLK_DELETE || (key.mod & KMOD_CTRL) != 0;
}

void handle_button(const SDL_MouseButtonEvent& event, sketch::Input& input) {
  const bool down = event.state == SDL_PRESSED;
  if (event.button == SDL_BUTTON_RIGHT) input.right_down = down;
  if (event.button == SDL_BUTTON_MIDDLE) input.middle_down = down;
  if (event.button != SDL_BUTTON_LEFT) return;
  input.pointer_down = down;
  input.events.pointer_pressed |= down;
}

void handle_touch(const SDL_TouchFingerEvent& event, sketch::Point pixels, std::vector<sketch::Touch>& touches) {
  const sketch::Touch touch{static_cast<int32_t>(event.fingerId), {event.x * pixels[0], event.y * pixels[1]}};
  const auto known = std::ranges::find(touches, touch.id, &sketch::Touch::id);
  if (known == touches.end()) {
    if (event.type == SDL_FINGERDOWN) touches.push_back(touch);
  } else if (event.type == SDL_FINGERUP) {
    touches.erase(known);
  } else {
    *known = touch;
  }
}

class WindowContext final : public rhi::GlContext {
 public:
  WindowContext(SDL_Window* window, SDL_GLContext context) : window_(window), context_(context) {}
  ~WindowContext() override { SDL_GL_DeleteContext(context_); }

  void make_current() override { SDL_GL_MakeCurrent(window_, context_); }
  void* find(const char* name) override { return SDL_GL_GetProcAddress(name); }
  void swap() override { SDL_GL_SwapWindow(window_); }

 private:
  SDL_Window* window_;
  SDL_GLContext context_;
};

/// Sets what must be known before a window is made, and gives that window's flag.
Uint32 prepare_for(rhi::BackendKind backend) {
  if (backend != rhi::BackendKind::gles) return backend == rhi::BackendKind::vulkan ? SDL_WINDOW_VULKAN : 0;
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
  for (const SDL_GLattr channel : {SDL_GL_RED_SIZE, SDL_GL_GREEN_SIZE, SDL_GL_BLUE_SIZE})
    SDL_GL_SetAttribute(channel, 8);
  SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
  return SDL_WINDOW_OPENGL;
}

}  // namespace

Result<std::unique_ptr<Window>> Window::open(const std::string& title, rhi::Extent size, rhi::BackendKind backend) {
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  // The window sits beside an editor all day, so it leaves the desktop's compositor and screen saver alone.
  SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  auto window = std::make_unique<Window>();
  if (SDL_Init(SDL_INIT_VIDEO) != 0) return no_window();
  const Uint32 api = prepare_for(backend);
  window->window_ =
      SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, static_cast<int>(size.width),
                       static_cast<int>(size.height), api | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  if (!window->window_) return no_window();
  SDL_StartTextInput();
  window->measure_display();
  return window;
}

Window::~Window() {
  if (window_) SDL_DestroyWindow(window_);
  SDL_Quit();
}

void Window::measure_display() {
  int points = 0;
  int width = 0;
  int height = 0;
  SDL_GetWindowSize(window_, &points, nullptr);
  SDL_GetWindowSizeInPixels(window_, &width, &height);
  pixels_ = {static_cast<float>(width), static_cast<float>(height)};
  pixel_ratio_ = pixels_[0] / static_cast<float>(std::max(points, 1));

  SDL_DisplayMode mode{};
  SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window_), &mode);
  // X11 has no pixel ratio, and its monitors' physical sizes are often wrong, so there the count of pixels decides.
  const float fineness = static_cast<float>(std::min(mode.w, mode.h)) / 1080;
  text_scale_ = std::lround(std::max({pixel_ratio_, fineness, 1.0F}));
  refresh_period_ = std::chrono::duration<double>(1.0 / (mode.refresh_rate > 0 ? mode.refresh_rate : 60));
}

rhi::Extent Window::pixel_size() const {
  if ((SDL_GetWindowFlags(window_) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN)) != 0) return {};
  return {static_cast<uint32_t>(pixels_[0]), static_cast<uint32_t>(pixels_[1])};
}

sketch::Point Window::to_pixels(int x, int y) const {
  return {static_cast<float>(x) * pixel_ratio_, static_cast<float>(y) * pixel_ratio_};
}

void Window::poll(sketch::Input& input, bool editing) {
  SDL_PumpEvents();
  bool moved = false;
  for (SDL_Event event; SDL_PeepEvents(&event, 1, SDL_PEEKEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT) == 1;) {
    const bool button = event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP;
    if (button && moved) break;
    SDL_PeepEvents(&event, 1, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT);
    handle(event, input);
    moved |= event.type == SDL_MOUSEMOTION;
    if (button || (editing && is_editing_key(event))) break;
  }
  input.focused = (SDL_GetWindowFlags(window_) & SDL_WINDOW_INPUT_FOCUS) != 0;
  input.visible = pixel_size().width != 0;
}

void Window::handle(const SDL_Event& event, sketch::Input& input) {
  switch (event.type) {
    case SDL_QUIT: closed_ = true; break;
    case SDL_WINDOWEVENT:
    case SDL_DISPLAYEVENT: measure_display(); break;
    case SDL_MOUSEMOTION: input.pointer = to_pixels(event.motion.x, event.motion.y); break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
      input.pointer = to_pixels(event.button.x, event.button.y);
      handle_button(event.button, input);
      break;
    case SDL_MOUSEWHEEL: input.events.wheel += event.wheel.preciseY; break;
    case SDL_KEYDOWN:
    case SDL_KEYUP: handle_key(event.key, input); break;
    case SDL_TEXTINPUT: input.events.text += event.text.text; break;
    case SDL_FINGERDOWN:
    case SDL_FINGERMOTION:
    case SDL_FINGERUP: handle_touch(event.tfinger, pixels_, input.touches); break;
    default: break;
  }
}

std::string Window::clipboard() {
  const std::unique_ptr<char, decltype(&SDL_free)> text(SDL_GetClipboardText(), SDL_free);
  return text ? text.get() : "";
}

void Window::set_clipboard(const char* text) { SDL_SetClipboardText(text); }

std::vector<const char*> Window::vulkan_extensions() {
  unsigned count = 0;
  SDL_Vulkan_GetInstanceExtensions(window_, &count, nullptr);
  std::vector<const char*> names(count);
  SDL_Vulkan_GetInstanceExtensions(window_, &count, names.data());
  return names;
}

Result<uint64_t> Window::create_vulkan_surface(void* instance) {
  VkSurfaceKHR surface{};
  if (!SDL_Vulkan_CreateSurface(window_, static_cast<VkInstance>(instance), &surface)) return no_window();
  return std::bit_cast<uint64_t>(surface);
}

Result<std::unique_ptr<rhi::GlContext>> Window::create_gl_context(bool debug) {
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_FLAGS,
                      SDL_GL_CONTEXT_ROBUST_ACCESS_FLAG | (debug ? SDL_GL_CONTEXT_DEBUG_FLAG : 0));
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_RESET_NOTIFICATION, SDL_GL_CONTEXT_RESET_LOSE_CONTEXT);
  SDL_GLContext context = SDL_GL_CreateContext(window_);
  if (!context) return fail_system("no-device", "the window has no OpenGL ES 3.0 ({})", SDL_GetError());
  SDL_GL_SetSwapInterval(1);
  return std::make_unique<WindowContext>(window_, context);
}

}  // namespace limn::app

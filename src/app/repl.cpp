#include "app/player.hpp"
#include "app/repl_input.hpp"
#include "app/signals.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

/// Takes turns at reading what is typed and at running it, with frames going on through both.
class Repl {
 public:
  Result<Status> run(const EntryFile& file, const RunOptions& options) {
    if (reader_.on_terminal()) catch_interrupts();
    const auto on_print = [this](std::string_view lines) { reader_.write(stdout, lines); };
    const auto on_diagnostic = [this](const Diagnostic& diagnostic) {
      // The terminal has echoed a ^C, or some keys, where the message would start.
      const bool breaks_line = reader_.on_terminal() && diagnostic.id == "interrupted";
      reader_.write(stderr, (breaks_line ? "\n" : "") + to_string(diagnostic));
    };
    LIMN_LET(player_, Player::create(file, options,
                                     {.interactive = true,
                                      .interrupt = &frame_interrupted(),
                                      .on_print = on_print,
                                      .on_diagnostic = on_diagnostic}));
    while (step() && player_->session().sketch().saving()) {
    }
    while (!ended() && read_and_run()) {
    }
    LIMN_TRY(std::move(frames_));

    // Someone at a terminal has seen the errors. A script's caller has not.
    const Session& session = player_->session();
    if (reader_.on_terminal() || player_->ended()) return session.device_status();
    return refused_ && session.status() == Status::ok ? Status::bad_input : session.status();
  }

 private:
  bool ended() const { return !frames_ || player_->ended(); }

  /// Runs one frame, when it is time. Returns false if there are to be no more.
  bool step() {
    player_->rest();
    frames_ = player_->frame().map([this](const sketch::FrameReport& report) { accepted_ = report.accepted; });
    return !ended();
  }

  /// Returns false at the end of the input.
  bool read_and_run() {
    std::string text;
    LineReader::Outcome outcome = reader_.read("> ", text);
    while (outcome == LineReader::Outcome::line && sketch::outline_of(text).unfinished) {
      outcome = reader_.read(". ", text);
    }
    reader_.remember(text);
    if (outcome == LineReader::Outcome::cancelled) return true;
    for (std::string& piece : sketch::split_typed(text)) {
      if (ended() || !run_piece(std::move(piece))) break;
    }
    return outcome == LineReader::Outcome::line;
  }

  bool run_piece(std::string text) {
    player_->session().sketch().type({fmt::format("<{}>", ++pieces_), std::move(text), &line_interrupted()});
    while (step() && !accepted_) {
    }
    const bool accepted = accepted_.value_or(false);
    refused_ |= !accepted;
    if (take_interrupt()) {
      reader_.forget_unread();
      return false;
    }
    return accepted;
  }

  LineReader reader_{[this] { return step(); }};
  std::unique_ptr<Player> player_;
  Result<> frames_;
  std::optional<bool> accepted_;  ///< The last frame's answer to typed code.
  uint32_t pieces_ = 0;
  bool refused_ = false;
};

}  // namespace

Result<Status> repl(const RunOptions& options) {
  EntryFile file;
  if (!options.session.file.empty()) {
    LIMN_LET(file, EntryFile::open(options.session));
  }
  catch_stop_signals();
  return Repl().run(file, options);
}

}  // namespace limn::app

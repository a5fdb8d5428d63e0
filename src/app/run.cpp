#include "app/player.hpp"
#include "app/signals.hpp"
#include "base/fail.hpp"

namespace limn::app {

Result<Status> run(const RunOptions& options) {
  LIMN_LET(const EntryFile file, EntryFile::open(options.session));
  catch_stop_signals();
  LIMN_LET(const auto player, Player::create(file, options));
  for (uint64_t frame = 1; !player->ended(); ++frame) {
    LIMN_TRY(player->frame());
    if (frame == options.frames)
      return player->session().sketch().finish().map([&] { return player->session().status(); });
    player->rest();
  }
  // Whoever stops a live sketch has seen its errors, and is not reporting a failure.
  return player->session().device_status();
}

}  // namespace limn::app

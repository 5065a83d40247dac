// One engine's run of one layout, and what its poses say of its quality. No two engines compute the
// same poses, so their results are compared within a tolerance.
#pragma once

#include "engine.hpp"
#include "report.hpp"

namespace orrery::bench {

class Trial {
 public:
  /// The engine was made from the layout. It is null if that peer is missing.
  Trial(std::string title, Layout layout, std::unique_ptr<Engine> engine);

  [[nodiscard]] bool missing() const { return engine_ == nullptr; }
  /// Its run is one step, and its result is the number of bodies whose poses are not finite.
  [[nodiscard]] Contender contender();
  /// The layout, with the poses that its bodies have now.
  [[nodiscard]] Layout now() const { return layout_.with_poses(engine_->poses()); }
  /// Drift is measured from here on. At first it is measured from the layout's poses.
  void mark();

  /// Of the bodies that are not fixed.
  struct Quality {
    // In metres.
    double mean_drift = 0;
    double largest_drift = 0;
    double mean_height = 0;
    /// Those that have fallen through the ground, or off it. They count in nothing else.
    int lost = 0;

    bool operator==(const Quality&) const = default;
  };
  [[nodiscard]] Quality quality() const;
  /// Prints the drift, the deepest overlap, and the bodies that are lost.
  void describe(const std::string& work, Report& report) const;
  /// Throws unless the peer's bodies lie about as high, or the peer is missing.
  void check_against(const Trial& peer) const;

  std::string name;

 private:
  Layout layout_;
  std::unique_ptr<Engine> engine_;
};

/// The scene `pile` as it starts.
Layout falling_pile(bool quick);
/// The same once our engine has let it settle. It is made once.
const Layout& settled_pile(bool quick);

}  // namespace orrery::bench

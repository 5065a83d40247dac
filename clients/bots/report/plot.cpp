#include "report/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "report/text.hpp"

namespace orrery::bots {
namespace {

/// The least of 1, 2 and 5 times a power of ten that is at least this.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least) {
      return factor * power;
    }
  }
  return 10 * power;
}

/// Where seconds and values lie in the picture.
struct Axes {
  static constexpr double left = 40;
  static constexpr double right = 346;
  static constexpr double top = 8;
  static constexpr double bottom = 148;

  [[nodiscard]] double x(double second) const { return std::lerp(left, right, second / seconds); }
  [[nodiscard]] double y(double value) const {
    return std::lerp(bottom, top, value / (step * lines));
  }

  double seconds;
  double step;
  int lines;
};

Axes axes_for(std::span<const Series> series, double seconds) {
  double highest = 0;
  for (const Series& line : series) {
    for (const Series::Point& point : line.points) {
      highest = std::max(highest, point.value);
    }
  }
  const double step = highest > 1e-3 ? round_step(highest / 5) : 1;
  return {std::max(seconds, 0.1), step, std::max(1, static_cast<int>(std::ceil(highest / step)))};
}

std::string grid(const Axes& axes) {
  std::string svg;
  for (int line = 0; line <= axes.lines; ++line) {
    const double y = axes.y(line * axes.step);
    svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", Axes::left, y, Axes::right);
    svg += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", Axes::left - 6,
                       y + 3.5, short_figure(line * axes.step));
  }
  const bool minutes = axes.seconds > 300;
  const double unit = minutes ? 60 : 1;
  const double step = round_step(axes.seconds / unit / 6.5);
  for (int mark = 0; mark * step * unit <= axes.seconds; ++mark) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:g} {}</text>)",
                       axes.x(mark * step * unit), Axes::bottom + 16, mark * step,
                       minutes ? "min" : "s");
  }
  return svg;
}

std::string curve(const Series& series, std::size_t index, const Axes& axes) {
  if (series.points.empty()) {
    return "";
  }
  std::string path;
  std::string dots;
  for (const auto& [second, value] : series.points) {
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', axes.x(second), axes.y(value));
    dots += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{:g} s: {} {}</title></circle>)",
        axes.x(second), axes.y(value), second, figure(value), escaped(series.label));
  }
  const std::string area = index != 0
                               ? ""
                               : fmt::format(R"(<path class="area" d="{}V{}H{:.1f}Z"/>)", path,
                                             Axes::bottom, axes.x(series.points.front().second));
  return fmt::format(R"(<g class="series{}">{}<path class="line" d="{}h0"/>{}</g>)", index, area,
                     path, dots);
}

}  // namespace

std::string plot_over_time(std::span<const Series> series, double seconds) {
  const Axes axes = axes_for(series, seconds);
  std::string svg = R"(<svg class="plot" viewBox="0 0 360 170">)" + grid(axes);
  for (std::size_t index = series.size(); index-- > 0;) {
    svg += curve(series[index], index, axes);
  }
  return svg + "</svg>";
}

std::string plot_distribution(const Histogram& values) {
  constexpr int bar_count = 48;
  const auto first = values.buckets.upper_bound(Histogram::lowest_bucket);
  const int low = first != values.buckets.end() ? first->first : Histogram::lowest_bucket;
  const int span = values.buckets.empty() ? 1 : values.buckets.rbegin()->first - low + 1;
  const double tail_from = values.percentile(99);
  std::array<double, bar_count> bars{};
  std::size_t last_usual = 0;
  for (const auto& [bucket, samples] : values.buckets) {
    const auto bar = static_cast<std::size_t>(std::max(0, bucket - low) * bar_count / span);
    bars.at(bar) += static_cast<double>(samples);
    last_usual = std::min(Histogram::value_of(bucket), values.max) <= tail_from ? bar : last_usual;
  }
  const double tallest = std::ranges::max(bars);
  std::string svg = R"(<svg class="bars" viewBox="0 0 240 28">)";
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    if (bars.at(bar) != 0) {
      const double height = std::max(1.5, 28 * bars.at(bar) / tallest);
      svg += fmt::format(R"(<rect class="series{}" x="{}" y="{:.1f}" width="4" height="{:.1f}"/>)",
                         bar > last_usual ? 1 : 0, 5 * bar, 28 - height, height);
    }
  }
  return svg + "</svg>";
}

}  // namespace orrery::bots

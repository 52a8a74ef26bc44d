// The median and the mean of one timing, as floors and peers hold them.
#pragma once

#include "driver/documents/report.hpp"

namespace gpukit {

/// Logarithms of seconds.
struct TimeFigure {
  double value = 0;
  double low = 0;  ///< The low end of its 95% interval; below six rounds, its fastest round.
};

TimeFigure median_figure(const Timing& timing);

/// The greater of the mean of the rounds' medians, which a slow round raises, and the median of the
/// rounds' means, which recurring slow calls raise. One stalled sample raises neither.
TimeFigure mean_figure(const Timing& timing);

}  // namespace gpukit

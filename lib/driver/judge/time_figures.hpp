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
TimeFigure mean_figure(const Result& result);

}  // namespace gpukit

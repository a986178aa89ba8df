#include "ui/common/qt_text.hpp"

#include <cmath>

namespace cellreel::ui {

QString shortNumber(double value, int digits) {
  const bool whole = std::abs(value) >= std::pow(10, digits - 1) && std::abs(value) < 1e10;
  return whole ? QString::number(value, 'f', 0) : QString::number(value, 'g', digits);
}

QString channelTitle(const MovieInfo& info, int channel) {
  const QString number = QString("channel %1").arg(channel);
  const QString name = qt(info.channelNames.at(channel));
  return name.toLower() == number ? number : QString("%1: %2").arg(channel).arg(name);
}

QString positionTitle(const MovieInfo& info, int position) {
  return info.positionList.empty() ? QString("position %1").arg(position) : qt(info.positionList.at(position).name);
}

QString durationText(double seconds, double longestS) {
  if (longestS < 120) return shortNumber(seconds, 4) + " s";
  const bool hours = longestS >= 7200;
  const auto parts = std::llround(hours ? seconds / 60 : seconds);
  return QString("%1:%2 %3").arg(parts / 60).arg(parts % 60, 2, 10, QChar('0')).arg(hours ? "h" : "min");
}

}  // namespace cellreel::ui

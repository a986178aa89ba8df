#pragma once

#include <QStringList>
#include <string>

#include "core/formats/movie.hpp"

namespace cellreel::ui {

inline QString qt(const std::string& text) {
  return QString::fromStdString(text);
}

inline QStringList qtList(const std::vector<std::string>& texts) {
  QStringList list;
  for (const std::string& text : texts) list << qt(text);
  return list;
}

/// Tooltips guess at rich text, so text from files must be escaped.
inline QString plainTip(const QString& text) {
  return "<p>" + text.toHtmlEscaped() + "</p>";
}

/// Its number, and its name if the file gives one.
QString channelTitle(const MovieInfo& info, int channel);

/// Its name, or else its number.
QString positionTitle(const MovieInfo& info, int position);

/// About `digits` significant digits, without an exponent for everyday sizes.
QString shortNumber(double value, int digits = 3);

/// "45 s", "12:30 min" or "3:05 h", in a unit that suits durations up to `longestS`.
QString durationText(double seconds, double longestS);

}  // namespace cellreel::ui

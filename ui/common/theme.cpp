#include "ui/common/theme.hpp"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QSettings>
#include <QStyleOption>
#include <QToolTip>

namespace cellreel::ui::theme {
namespace {

/// A film reel whose holes are cells.
QPixmap logo(int side) {
  QPixmap pixmap(side, side);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.scale(side / 16.0, side / 16.0);
  painter.setBrush(dark.well);
  painter.setPen(QPen(dark.gpu, 1));
  painter.drawEllipse(QPointF(8, 8), 7.3, 7.3);
  painter.setPen(Qt::NoPen);
  painter.translate(8, 8);
  for (int hole = 0; hole < 5; ++hole) {
    painter.setBrush(hole == 0 ? dark.warning : dark.gpu);
    painter.drawEllipse(QPointF(0, -4), 1.9, 1.7);
    painter.setBrush(dark.well);
    painter.drawEllipse(QPointF(0.4, -4.1), 0.6, 0.6);
    painter.rotate(72);
  }
  return pixmap;
}

class Style final : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}

  int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                QStyleHintReturn* data) const override {
    if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
    if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText) return 0;
    return QProxyStyle::styleHint(hint, option, widget, data);
  }

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    if (element != PE_IndicatorCheckBox && element != PE_IndicatorItemViewItemCheck) return;
    // Fusion's outline is darker than the panel, which hides an empty box.
    painter->save();
    painter->setPen(now().quiet);
    painter->setBrush(Qt::NoBrush);
    painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
    painter->restore();
  }
};

void usePalette(const Colours& colours) {
  QPalette palette(colours.control, colours.panel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, colours.text);
    palette.setColor(QPalette::Disabled, role,
                     &colours == &light ? colours.quiet.lighter(145) : colours.quiet.darker(135));
  }
  palette.setColor(QPalette::Base, colours.well);
  palette.setColor(QPalette::AlternateBase, colours.panel);
  palette.setColor(QPalette::ToolTipBase, colours.control);
  palette.setColor(QPalette::PlaceholderText, colours.quiet);
  palette.setColor(QPalette::Highlight, colours.accent);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::Link, colours.accent);
  palette.setColor(warningRole, colours.warning);
  palette.setColor(errorRole, colours.error);
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
}

}  // namespace

bool isLight() {
  return QApplication::palette().color(QPalette::Window) == light.panel;
}

const Colours& now() {
  return isLight() ? light : dark;
}

void setLight(bool on) {
  QSettings().setValue("light", on);
  usePalette(on ? light : dark);
}

void apply() {
  QApplication::setStyle(new Style);
  usePalette(QSettings().value("light").toBool() ? light : dark);
  QIcon icon;
  for (const int side : {16, 32, 64, 256}) icon.addPixmap(logo(side));
  QApplication::setWindowIcon(icon);
}

}  // namespace cellreel::ui::theme

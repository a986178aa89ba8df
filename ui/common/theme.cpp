#include "ui/common/theme.hpp"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>

namespace cellreel::ui::theme {
namespace {

QIcon drawn(const std::function<void(QPainter&)>& draw) {
  QIcon icon;
  for (const int side : {16, 32, 64, 256}) {
    QPixmap pixmap(side, side);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(side / 16.0, side / 16.0);
    painter.setPen(Qt::NoPen);
    painter.setBrush(text);
    draw(painter);
    painter.end();
    icon.addPixmap(pixmap);
  }
  return icon;
}

/// A film reel whose holes are cells.
void drawLogo(QPainter& painter) {
  painter.setBrush(well);
  painter.setPen(QPen(gpu, 1));
  painter.drawEllipse(QPointF(8, 8), 7.3, 7.3);
  painter.setPen(Qt::NoPen);
  painter.translate(8, 8);
  for (int hole = 0; hole < 5; ++hole) {
    painter.setBrush(hole == 0 ? warning : gpu);
    painter.drawEllipse(QPointF(0, -4), 1.9, 1.7);
    painter.setBrush(well);
    painter.drawEllipse(QPointF(0.4, -4.1), 0.6, 0.6);
    painter.rotate(72);
  }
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
    painter->setPen(control.lighter(190));
    painter->setBrush(Qt::NoBrush);
    painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
    painter->restore();
  }
};

}  // namespace

QIcon iconOf(Glyph glyph) {
  return drawn([glyph](QPainter& painter) {
    if (glyph == Glyph::Previous) painter.setTransform(QTransform(-1, 0, 0, 1, 16, 0), true);
    if (glyph == Glyph::Play) painter.drawPolygon(QPolygonF({{4, 2}, {14, 8}, {4, 14}}));
    if (glyph == Glyph::Pause) painter.drawRects(QList<QRectF>{{3, 2, 4, 12}, {9, 2, 4, 12}});
    if (glyph == Glyph::Previous || glyph == Glyph::Next) {
      painter.drawPolygon(QPolygonF({{3, 4}, {10, 8}, {3, 12}}));
      painter.drawRect(QRectF(10, 4, 2, 8));
    }
    if (glyph == Glyph::Reset) painter.drawPolygon(QPolygonF({{2, 2}, {7.5, 7}, {2, 7.5}}));
    painter.setPen(QPen(text, 1.6, Qt::SolidLine, Qt::RoundCap));
    if (glyph == Glyph::Reset) painter.drawArc(QRectF(3, 3, 10, 10), 140 * 16, -290 * 16);
    if (glyph == Glyph::Close) painter.drawLines(QList<QLineF>{{4, 4, 12, 12}, {4, 12, 12, 4}});
  });
}

void apply() {
  QApplication::setStyle(new Style);
  QPalette palette(control, panel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, quiet.darker(135));
  }
  palette.setColor(QPalette::Base, well);
  palette.setColor(QPalette::AlternateBase, panel);
  palette.setColor(QPalette::ToolTipBase, control);
  palette.setColor(QPalette::PlaceholderText, quiet);
  palette.setColor(QPalette::Highlight, accent);
  palette.setColor(QPalette::HighlightedText, Qt::white);
  QApplication::setPalette(palette);
  QApplication::setWindowIcon(drawn(drawLogo));
}

}  // namespace cellreel::ui::theme

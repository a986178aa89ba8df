import ij.IJ;
import ij.ImagePlus;
import ij.gui.Roi;
import ij.io.RoiDecoder;
import java.awt.Point;
import java.util.Collections;
import java.util.zip.ZipFile;

/** Prints what ImageJ reads from a TIFF, or each pixel of each ROI of a set. */
class Describe {
  public static void main(String[] paths) throws Exception {
    if (paths[0].endsWith(".zip")) {
      ZipFile zip = new ZipFile(paths[0]);
      for (var entry : Collections.list(zip.entries())) {
        if (!entry.getName().endsWith(".roi")) continue;
        Roi roi = new RoiDecoder(zip.getInputStream(entry).readAllBytes(), entry.getName()).getRoi();
        for (Point pixel : roi) System.out.println(roi.getName().split("-")[1] + " " + roi.getTPosition() + " " + pixel.y + " " + pixel.x);
      }
      return;
    }
    ImagePlus image = IJ.openImage(paths[0]);
    System.out.println(image.getNFrames() + " " + image.getNSlices() + " " + image.getCalibration().pixelWidth + " "
        + image.getCalibration().frameInterval + " " + image.getStack().getProcessor(image.getStackSize()).getf(6, 4));
  }
}

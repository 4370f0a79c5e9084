package io.rocecm.capture.file;

import java.io.IOException;
import java.util.Optional;

/** Takes one container format apart. */
interface FrameParser {
    /** Fills in the next frame and advances its number. At the end it leaves any partial record in the source. */
    boolean next(CapturedFrame frame) throws IOException;

    default Optional<String> skippedText() {
        return Optional.empty();
    }

    static int checkedFrameLength(long length, long offset) throws CaptureFormatException {
        if (length > CaptureReader.MAX_FRAME_BYTES) {
            throw CaptureFormatException.atOffset(
                    offset,
                    "a frame of " + length + " bytes is past the limit of " + CaptureReader.MAX_FRAME_BYTES
                            + "; the file is probably damaged");
        }
        return (int) length;
    }
}

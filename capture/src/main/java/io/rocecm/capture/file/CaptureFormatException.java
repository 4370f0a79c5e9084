package io.rocecm.capture.file;

import java.io.IOException;
import java.nio.file.Path;

/**
 * The input is no capture, is damaged, or passes a limit. The message is written for users, begins with the place (a
 * byte offset, or a line and column in hex) and holds no control characters from the input.
 */
public final class CaptureFormatException extends IOException {
    private static final long serialVersionUID = 1L;

    private CaptureFormatException(String message) {
        super(message);
    }

    static CaptureFormatException atOffset(long offset, String problem) {
        return new CaptureFormatException("offset " + offset + ": " + problem);
    }

    CaptureFormatException in(Path file) {
        return new CaptureFormatException(file + ": " + getMessage());
    }

    static CaptureFormatException atLine(long line, int column, String problem) {
        return new CaptureFormatException("line " + line + ", column " + column + ": " + problem);
    }
}

package io.rocecm.capture.file;

import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbered lines of bounded length, with every kind of blank turned into a space and no colours. Binary input is refused. */
final class TextLines {
    /** Room for the longest frame written as {@code 0xAB, }. */
    private static final int MAX_LINE_CHARS = 8 * CaptureReader.MAX_FRAME_BYTES;

    private static final int END_OF_DOS_FILE = 0x1A;
    private static final char ESCAPE = 0x1B;
    private static final Pattern COLOUR_CODE = Pattern.compile("\\e\\[[0-9;]*+[mK]");

    private final Reader in;
    private final char[] buffer = new char[1 << 13];
    private final StringBuilder line = new StringBuilder();
    private int position;
    private int limit;
    private long number;
    private boolean afterCarriageReturn;

    TextLines(Reader in) {
        this.in = in;
    }

    static boolean isBinary(int character) {
        return character < ' '
                && !Character.isWhitespace(character)
                && character != END_OF_DOS_FILE
                && character != ESCAPE;
    }

    @Nullable
    String next() throws IOException {
        line.setLength(0);
        number++;
        while (position < limit || fill()) {
            char c = buffer[position++];
            boolean secondHalfOfLineEnd = afterCarriageReturn && c == '\n';
            afterCarriageReturn = c == '\r';
            if (secondHalfOfLineEnd) {
                continue;
            }
            if (c == '\n' || c == '\r') {
                return withoutColours();
            }
            if (isBinary(c)) {
                throw error(line.length(), "binary data in what began as text; this is not a capture");
            }
            if (line.length() == MAX_LINE_CHARS) {
                throw error(line.length(), "the line is past the limit of " + MAX_LINE_CHARS + " characters");
            }
            line.append(isBlank(c) ? ' ' : c);
        }
        return line.isEmpty() ? null : withoutColours();
    }

    private String withoutColours() {
        return COLOUR_CODE.matcher(line).replaceAll("");
    }

    /** Byte-order marks and the invisible characters that come along from web pages count too. */
    private static boolean isBlank(char c) {
        return (c <= ' ' && c != ESCAPE)
                || (c > '~' && (Character.isSpaceChar(c) || Character.getType(c) == Character.FORMAT));
    }

    private boolean fill() throws IOException {
        position = 0;
        limit = Math.max(in.read(buffer), 0);
        return limit > 0;
    }

    /** That of the line last read. */
    long number() {
        return number;
    }

    /** A refusal at a character of the line last read. */
    CaptureFormatException error(int index, String problem) {
        return CaptureFormatException.atLine(number, index + 1, problem);
    }
}

package io.rocecm.capture.file;

import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Joins lines of hex into frames: a frame a line, wrapped over several lines, or a dump with offsets. */
final class HexParser implements FrameParser {
    /** Wireshark prints some hundreds of lines of detail above a dump. */
    private static final int MAX_LINES_OF_WORDS = 10_000;
    /** By this many bytes every header that we know has shown itself. */
    private static final int BYTES_TO_RECOGNISE = 33;

    private static final int USUAL_ROW_BYTES = 16;
    private static final int WIDEST_USUAL_BEAT = 128;

    /** A label, a bracket, or a number that is followed by a longer run of digits. */
    private static final Pattern MAY_BE_STAMPED =
            Pattern.compile(" *+(?:\\[ *+\\d++]|\\d++:? ++\\p{XDigit}{28}|[^=:]{0,200}?[g-wyzG-WYZ])");

    private final TextLines lines;
    private final int beatBytes;
    private final DumpCaption caption = new DumpCaption();
    private byte[] bytes = new byte[2048];
    private int length;
    private long timeNanos;
    private String text = "";
    private long stampNanos;
    private @Nullable HexLine lookahead;
    /** Why the first line of words was not hex: the refusal, should no frame follow. */
    private @Nullable CaptureFormatException firstWords;

    private int linesOfWords;
    private long skippedLines;
    private long firstSkippedLine;
    private int lastDumpLength = -1;

    HexParser(Reader in, int beatBytes) {
        this.beatBytes = beatBytes;
        this.lines = new TextLines(in);
    }

    @Override
    public boolean next(CapturedFrame frame) throws IOException {
        for (HexLine line = take(); line != null; line = take()) {
            length = 0;
            if (!readFrame(line)) {
                continue;
            }
            FrameStart start = FrameStart.of(bytes, length);
            if (!start.recognised() && length < 14) {
                throw lines.error(0, "the hex that ends here has only " + length + " bytes, too few for a frame");
            }
            if (frame.number() == 0 && start.length() == FrameStart.UNKNOWN) {
                refuseBeats();
            }
            firstWords = null;
            linesOfWords = 0;
            frame.advanceNumber();
            frame.setLink(
                    start.recognised() || line instanceof HexLine.Plain || widthOfBeats() != 0
                            ? start.linkType()
                            : LinkType.ETHERNET,
                    CapturedFrame.NO_LINK_TYPE_CODE,
                    0);
            frame.setContent(timeNanos, bytes, 0, length, length);
            return true;
        }
        if (frame.number() == 0) {
            throw firstWords != null ? firstWords : CaptureFormatException.atLine(1, 1, "the text holds no frames");
        }
        return false;
    }

    @Override
    public Optional<String> skippedText() {
        if (skippedLines == 0) {
            return Optional.empty();
        }
        return Optional.of(
                skippedLines == 1
                        ? "Line " + firstSkippedLine + " holds no frame, and was skipped."
                        : skippedLines + " lines hold no frame, and were skipped. The first is line " + firstSkippedLine
                                + ".");
    }

    private void refuseBeats() throws CaptureFormatException {
        int width = widthOfBeats();
        if (width != 0) {
            throw lines.error(
                    0,
                    "the hex that ends here looks like beats of a bus, first byte lowest; try --beat-bytes " + width);
        }
    }

    /** The width of the bus whose beats the frame so far would be, or 0. */
    private int widthOfBeats() {
        for (int width = 2; width <= Math.min(length, WIDEST_USUAL_BEAT); width *= 2) {
            FrameStart start = FrameStart.of(reversed(Arrays.copyOf(bytes, length), width), length);
            if (start.length() >= BYTES_TO_RECOGNISE
                    && start.length() <= length + FrameStart.ICRC_BYTES
                    && width != beatBytes) {
                return width;
            }
        }
        return 0;
    }

    /** A last beat may be short. */
    private static byte[] reversed(byte[] beats, int width) {
        byte[] wire = new byte[beats.length];
        for (int at = 0; at < beats.length; at++) {
            int first = at - at % width;
            wire[at] = beats[Math.min(first + width, beats.length) - 1 - at % width];
        }
        return wire;
    }

    /** A frame starts with a beat, and ends where its length says, or else at a line that is no beat. */
    private void readBeats(byte[] first) throws IOException {
        append(reversed(first, beatBytes));
        while (lacksBeats() && (peek() instanceof HexLine.Plain || lookahead instanceof HexLine.Comment)) {
            if (take() instanceof HexLine.Plain beat) {
                append(reversed(beat.bytes(), beatBytes));
            }
        }
        if (lacksBeats() && lookahead instanceof HexLine.Text words && words.damaged()) {
            throw lines.error(words.index(), words.problem());
        }
    }

    private boolean lacksBeats() {
        int whole = FrameStart.of(bytes, length).length();
        return whole == FrameStart.UNKNOWN || length < whole;
    }

    private boolean readFrame(HexLine line) throws IOException {
        if (line instanceof HexLine.Row row) {
            boolean derived = caption.announcesDerivedData();
            timeNanos = caption.take();
            readDump(row);
            return !derived && length > 0;
        }
        if (isClosingOffset(lastDumpLength)) {
            return false;
        }
        if (stampNanos == CapturedFrame.NO_TIME && caption.accept(text)) {
            noteWords(0, "a packet's summary with no hex below it; tcpdump needs -xx, tshark -x");
        } else if (line instanceof HexLine.Plain plain) {
            timeNanos = stampNanos;
            if (beatBytes == 1) {
                readPlain(plain.bytes());
            } else {
                readBeats(plain.bytes());
            }
            return true;
        } else if (line instanceof HexLine.Text words) {
            if (words.damaged()) {
                throw lines.error(words.index(), words.problem());
            }
            firstSkippedLine = skippedLines++ == 0 ? lines.number() : firstSkippedLine;
            noteWords(words.index(), "not a capture: neither pcap, pcapng nor hex (" + words.problem() + ")");
        }
        return false;
    }

    private void noteWords(int index, String problem) throws CaptureFormatException {
        if (firstWords == null) {
            firstWords = lines.error(index, problem);
        }
        if (++linesOfWords > MAX_LINES_OF_WORDS) {
            throw firstWords;
        }
    }

    private void readDump(HexLine.Row first) throws IOException {
        if (first.offset() != 0) {
            throw lines.error(0, "a dump must start at offset 0, not 0x" + Long.toHexString(first.offset()));
        }
        append(first.bytes());
        byte[] previous = first.bytes();
        boolean repeating = false;
        // A short row is the last, and on a pipe the frame should not wait for the next one.
        while (previous.length >= Math.min(first.bytes().length, USUAL_ROW_BYTES)) {
            HexLine line = peek();
            if (line instanceof HexLine.Plain && startsWithOffset(length)) {
                // By itself, a last row of one group looks like two groups and no offset.
                line = HexLine.parse(text.strip().replaceFirst(" ", ": "));
            }
            if (line instanceof HexLine.Row row && row.offset() != 0) {
                repeatUpTo(repeating ? row.offset() : 0, previous);
                if (row.offset() != length) {
                    throw lines.error(
                            0,
                            "the row's offset is 0x%x, but 0x%x bytes came before it".formatted(row.offset(), length));
                }
                previous = row.bytes();
                append(previous);
                repeating = false;
            } else if (line instanceof HexLine.Repeat) {
                repeating = true;
            } else if (!(line instanceof HexLine.Gap || line instanceof HexLine.Comment)) {
                if (line instanceof HexLine.Text words && words.damaged() && startsWithOffset(length)) {
                    throw lines.error(words.index(), words.problem());
                }
                repeatUpTo(repeating ? loneOffset() : 0, previous);
                break;
            }
            take();
        }
        lastDumpLength = length;
    }

    private void repeatUpTo(long offset, byte[] row) throws CaptureFormatException {
        while (length < offset && row.length > 0) {
            append(row);
        }
    }

    private boolean startsWithOffset(int offset) {
        return text.matches("(?i) *(0x)?0*" + Integer.toHexString(offset) + "[: ].*");
    }

    /** {@code hexdump} and {@code od} end with the length on a line of its own. */
    private boolean isClosingOffset(int dumpLength) {
        return dumpLength >= 0 && loneOffset() == dumpLength;
    }

    private long loneOffset() {
        return text.matches(" *\\p{XDigit}{4,8} *") ? Long.parseLong(text.strip(), 16) : -1;
    }

    private void readPlain(byte[] first) throws IOException {
        append(first);
        FrameStart start = FrameStart.of(bytes, length);
        boolean wholeOnOneLine = start.recognised()
                ? start.length() != FrameStart.UNKNOWN && length >= start.length()
                : length >= BYTES_TO_RECOGNISE;
        if (wholeOnOneLine) {
            return;
        }
        while (true) {
            HexLine line = peek();
            if (line instanceof HexLine.Plain next
                    && (stampNanos == CapturedFrame.NO_TIME || isUnfinished())
                    && continues(next.bytes(), first.length)) {
                append(next.bytes());
            } else if (!(line instanceof HexLine.Comment) && !(line instanceof HexLine.Gap && isUnfinished())) {
                if (line instanceof HexLine.Text words && words.damaged() && isUnfinished()) {
                    throw lines.error(words.index(), words.problem());
                }
                return;
            }
            take();
        }
    }

    private boolean isUnfinished() {
        return FrameStart.of(bytes, length).length() - length > FrameStart.ICRC_BYTES;
    }

    /** Whether a line goes on with the frame so far, whose first line had {@code width} bytes. */
    private boolean continues(byte[] line, int width) {
        FrameStart soFar = FrameStart.of(bytes, length);
        FrameStart next = FrameStart.of(line, line.length);
        if (soFar.length() == FrameStart.UNKNOWN) {
            boolean wholeTransportPacket = soFar.linkType() == LinkType.BTH && next.linkType() == LinkType.BTH;
            return !wholeTransportPacket
                    && next.length() == FrameStart.UNKNOWN
                    && (length < BYTES_TO_RECOGNISE || line.length <= width);
        }
        int missing = soFar.length() - length;
        if (missing > FrameStart.ICRC_BYTES) {
            // Wrapped, unless a snap length cut this frame and the line starts the next.
            boolean sameStart = next.linkType() == soFar.linkType()
                    && (next.length() != FrameStart.UNKNOWN || width >= BYTES_TO_RECOGNISE);
            boolean whole = next.length() == line.length || next.length() == line.length + FrameStart.ICRC_BYTES;
            return !sameStart && !whole;
        }
        // What may remain is the ICRC, then padding or the FCS on a last, shorter line.
        boolean restOfIcrc =
                missing > 0 && (missing < FrameStart.ICRC_BYTES || line.length <= 2 * FrameStart.ICRC_BYTES);
        return restOfIcrc || (length > width && length % width == 0 && line.length < width && !next.recognised());
    }

    private void append(byte[] more) throws CaptureFormatException {
        if (length + more.length > CaptureReader.MAX_FRAME_BYTES) {
            throw lines.error(0, "the frame is past the limit of " + CaptureReader.MAX_FRAME_BYTES + " bytes");
        }
        if (length + more.length > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + more.length));
        }
        System.arraycopy(more, 0, bytes, length, more.length);
        length += more.length;
    }

    private @Nullable HexLine peek() throws IOException {
        if (lookahead == null) {
            String line = lines.next();
            text = line == null ? "" : line;
            lookahead = line == null ? null : HexLine.parse(line);
            LogLine logged = lookahead == null || isPlainlyHex(lookahead) ? null : LogLine.parse(text, beatBytes);
            stampNanos = logged == null ? CapturedFrame.NO_TIME : logged.timeNanos();
            lookahead = logged == null ? lookahead : logged.hex();
        }
        return lookahead;
    }

    /** A bare time stamp reads as hex too, or as the offset of a very long row. */
    private boolean isPlainlyHex(HexLine line) {
        if (line instanceof HexLine.Row row) {
            return row.offset() == 0
                    || row.offset() == length
                    || (beatBytes == 1 && row.bytes().length <= 2 * USUAL_ROW_BYTES);
        }
        return line instanceof HexLine.Plain && !MAY_BE_STAMPED.matcher(text).lookingAt();
    }

    private @Nullable HexLine take() throws IOException {
        HexLine line = peek();
        lookahead = null;
        return line;
    }
}

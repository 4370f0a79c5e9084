package io.rocecm.capture.file;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one line of pasted hex is, judged by itself. */
sealed interface HexLine {
    /** An empty line or a bracket: it ends a wrapped frame. */
    record Gap() implements HexLine {}

    /** A line that holds only a comment. */
    record Comment() implements HexLine {}

    /** {@code hexdump}'s asterisk: the row above repeats up to the next offset. */
    record Repeat() implements HexLine {}

    /** Bytes with no offset before them. */
    @SuppressWarnings("ArrayRecordComponent")
    record Plain(byte[] bytes) implements HexLine {}

    /** A row of a dump. */
    @SuppressWarnings("ArrayRecordComponent")
    record Row(long offset, byte[] bytes) implements HexLine {}

    /** Something else, which stops being hex at {@code index}. It is {@code damaged} hex, or else words. */
    record Text(int index, String problem, boolean damaged) implements HexLine {}

    static HexLine parse(String line) {
        return Syntax.parse(line);
    }

    /** The notations for bytes. */
    final class Syntax {
        private static final String SEPARATORS = " ,;:-_|\"'`\\[](){}+\u2018\u2019\u201C\u201D";
        private static final Pattern COMMENT = Pattern.compile("/\\*.*?(?:\\*/|$)|(?:#|//|(?<![^ ])-- ).*");
        /** An offset stands out from the bytes by its colon, by its width, or by a wider gap. */
        private static final Pattern OFFSET = Pattern.compile(
                " *+(?:0[xX])?(\\p{XDigit}{2,8}+)(?:: ++(?!\\w\\w:)|(?<=\\w{4})(?: ++(?=\\p{XDigit}{2}(?: |$))"
                        + "| {2,}+(?=\\p{XDigit}{4,8} \\p{XDigit})))");
        /** {@code REQ:}, {@code frame 3:}, {@code pkt[] =} or {@code b} before a quote. */
        private static final Pattern LABEL = Pattern.compile(
                "[^=]{1,80}= *+(?:b(?=['\"]))?|(?= *+(?!0[xX])\\w{0,40}[g-zG-Z])[\\w ]{1,40}: | *+b(?=['\"])");

        private static final int FEWEST_DIGITS_OF_DAMAGED_HEX = 16;

        private Syntax() {}

        private static HexLine parse(String line) {
            if (line.isBlank()) {
                return new Gap();
            }
            if (line.strip().equals("*")) {
                return new Repeat();
            }
            Matcher offset = OFFSET.matcher(line);
            if (offset.lookingAt()) {
                return row(Long.parseLong(offset.group(1), 16), line, offset.end());
            }
            String code = withoutComments(line);
            if (code.isBlank()) {
                return new Comment();
            }
            Matcher label = LABEL.matcher(code);
            if (!label.lookingAt()) {
                return plain(code, 0);
            }
            HexLine labelled = plain(code, label.end());
            // "Frames: 12" is a caption, not a frame of one byte.
            return labelled instanceof Plain plain && plain.bytes().length < 8 && !code.contains("{")
                    ? plain(code, 0)
                    : labelled;
        }

        private static String withoutComments(String line) {
            return COMMENT.matcher(line).replaceAll(comment -> " ".repeat(comment.end() - comment.start()));
        }

        private static HexLine plain(String line, int from) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            int at = from;
            while (at < line.length()) {
                if (SEPARATORS.indexOf(line.charAt(at)) >= 0) {
                    at++;
                    continue;
                }
                int start = at + prefixLength(line, at);
                int end = endOfDigits(line, start);
                if (end < line.length() && SEPARATORS.indexOf(line.charAt(end)) < 0) {
                    return text(line, from, end, describe(line.codePointAt(end)) + " is not a hex digit");
                }
                if (end - start == 1 && start > at) {
                    bytes.write(HexFormat.fromHexDigit(line.charAt(start)));
                } else if (end == start || (end - start) % 2 != 0) {
                    return text(line, from, at, "an odd number of hex digits (" + (end - start) + ") starts here");
                } else {
                    bytes.writeBytes(HexFormat.of().parseHex(line, start, end));
                }
                at = end;
            }
            return bytes.size() == 0 ? new Gap() : new Plain(bytes.toByteArray());
        }

        private static int prefixLength(String line, int at) {
            if (line.regionMatches(true, at, "0x", 0, 2)) {
                return 2;
            }
            return at > 0 && line.regionMatches(true, at - 1, "\\x", 0, 2) ? 1 : 0;
        }

        private static int endOfDigits(String line, int start) {
            int end = start;
            while (end < line.length() && HexFormat.isHexDigit(line.charAt(end))) {
                end++;
            }
            return end;
        }

        /** A line that is nearly all hex is a frame with a slip in it, and must not be passed over as a caption. */
        private static Text text(String line, int from, int index, String problem) {
            String rest = line.substring(from);
            long digits = rest.chars().filter(HexFormat::isHexDigit).count();
            long others = rest.chars()
                    .filter(c -> !HexFormat.isHexDigit(c) && SEPARATORS.indexOf(c) < 0 && c != 'x' && c != 'X')
                    .count();
            boolean mostlyHex = digits >= FEWEST_DIGITS_OF_DAMAGED_HEX && digits >= 5 * others;
            return new Text(index, problem, mostlyHex || (digits > 0 && others == 0));
        }

        private static String describe(int character) {
            return character > ' ' && character <= '~' ? "'" + (char) character + "'" : "U+%04X".formatted(character);
        }

        /** The text column can look like hex, so it is found by being the rendering of the bytes before it. */
        private static HexLine row(long offset, String line, int from) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            int beforeWideGap = 0;
            int at = from;
            while (at < line.length()) {
                int end = endOfDigits(line, at);
                if (end == at || (end - at) % 2 != 0 || (end < line.length() && line.charAt(end) != ' ')) {
                    break;
                }
                bytes.writeBytes(HexFormat.of().parseHex(line, at, end));
                at = end;
                while (at < line.length() && line.charAt(at) == ' ') {
                    at++;
                }
                if (line.length() - at > 2 * bytes.size() + 80) {
                    continue;
                }
                String rest = line.substring(at).replace(" ", "");
                if (renders(rest, bytes.toByteArray())) {
                    return new Row(offset, bytes.toByteArray());
                }
                if (at - end > 2 || (at - end == 2 && rest.length() <= bytes.size() + 2)) {
                    beforeWideGap = bytes.size();
                }
            }
            if (withoutComments(line.substring(at)).isBlank()) {
                return new Row(offset, bytes.toByteArray());
            }
            if (beforeWideGap > 0) {
                // Someone edited the bytes or the text column, or wrote a remark beside them.
                return new Row(offset, Arrays.copyOf(bytes.toByteArray(), beforeWideGap));
            }
            return new Text(at, "this is neither whole bytes of hex nor the dump's text column", true);
        }

        private static boolean renders(String column, byte[] bytes) {
            StringBuilder expected = new StringBuilder();
            for (byte b : bytes) {
                expected.append(b >= ' ' && b <= '~' ? (char) b : '.');
            }
            String actual = column.replace('\u00B7', '.');
            String spacesDropped = expected.toString().replace(" ", "");
            return actual.equalsIgnoreCase(spacesDropped)
                    || actual.equalsIgnoreCase("|" + spacesDropped + "|")
                    || actual.equalsIgnoreCase(">" + spacesDropped + "<")
                    || actual.equalsIgnoreCase(expected.toString().replace(' ', '.'));
        }
    }
}

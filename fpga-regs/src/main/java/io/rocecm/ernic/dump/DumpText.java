package io.rocecm.ernic.dump;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.internal.UserText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads addresses and words out of what register-reading tools print, and out of the logs that such lines stand in. */
final class DumpText {
    /** How sure it is that a line is about a register. */
    enum Form {
        /** It starts with the address, or is our own output or a tool's. */
        ROW,
        /** Words come first, and then the address and the value, with no more than a name between them. */
        LABELLED,
        /** A sentence with two numbers in it. */
        PROSE
    }

    /**
     * Words that lie one after another.
     *
     * @param bytes how far they reach; more than {@code words} covers where a {@code *} line repeats them
     * @param register the name that our own output gives, if this is ours
     */
    record Run(
            int line,
            Form form,
            long address,
            long bytes,
            List<Integer> words,
            @Nullable String register) {}

    /** Is given each line that is not empty, our own prose, or a comment without registers. */
    interface Sink {
        void take(Run run) throws IOException;

        /** It has something like an address, or else -1, but no value that can be read. */
        default void unreadable(int line, long address, String why) {}

        default void passOver() {}
    }

    /** What spoils one line, and not the whole text. */
    @SuppressWarnings("serial")
    private static final class Unreadable extends Exception {
        final String why;

        Unreadable(String why) {
            super(why, null, false, false);
            this.why = why;
        }
    }

    private static final String NO_VALUE = "has an address but no value that can be read";
    private static final String HEX = "0x(\\p{XDigit}{1,16})\\b";
    private static final String NUMBER = "(?:0x)?\\p{XDigit}++";
    private static final String GAP = "[\\s:=,;|>-]++";

    private static final Pattern OURS = pattern("\\b(\\w++) ++@" + HEX + " = " + HEX);
    private static final Pattern OUR_JSON =
            pattern("\"register\": ?\"(\\w++)\".*?\"offset\": ?(\\d{1,10})\\b.*?\"value\": ?(\\d{1,10})\\b");
    private static final Pattern OUR_PROSE =
            Pattern.compile("^((error|warning|note) [a-z-]+: |\\{\"type\": ?\"(finding|summary)\")");
    private static final Pattern SWAPPED_HEADING = pattern("^\\W*+(value|data)\\W++(addr|address|offset)\\W*+$");
    private static final Pattern COMMAND = pattern("\\bdevmem " + HEX + "( 32)?$");
    private static final Pattern ALONE = pattern("^(" + NUMBER + ")$");
    private static final Pattern ROW = pattern("^(" + NUMBER + ")(" + GAP + ")(" + NUMBER + "(?![\\w.:/-]).*)");
    /** Two numbers after some words: "Value at address 0x.. (0x..): 0x..", "QPCONF=0x.., value=0x..". */
    private static final Pattern LABELLED = pattern("\\b" + HEX + "(?: \\(0x\\w++\\))?.*?\\b" + HEX);

    /** Commands, and what tools say about their mappings, have two numbers too. */
    private static final Pattern CHATTER = pattern("\\b(devmem2?|mrd|mwr|md|mw|dd|mmap|mapped|size)\\b");

    private static final Pattern COLOUR = pattern("\\e\\[[0-9;?]*+[a-z]");
    private static final Pattern LOG_TIME = pattern("^\\[ *\\d++\\.\\d++] *");
    private static final Pattern COMMENT = pattern("\\s(#|//).*");

    private static final Pattern SPACE = pattern("[\\h\\uFEFF]");
    private static final Pattern DIGIT = pattern("\\d");
    private static final Pattern WHOLE_NUMBER = pattern(NUMBER);
    private static final Pattern SEPARATOR = pattern("[ ,;|]+");
    private static final Pattern WIDE_ROW = pattern("\\w{4}( {4}\\w{4})++");
    private static final Pattern HALF_ROW = pattern("^((\\w\\w ){8}) (?=\\w\\w )");
    private static final Pattern ONLY_A_NAME = pattern("\\W*+(\\w*[\\d_]\\w*+|val|value|[rw]?data|is|reads?)?\\W*+");
    /** An address, and then something in a value's place. */
    private static final Pattern DAMAGED =
            pattern("^(?:0x)?(\\p{XDigit}{5,16})(?:" + GAP + "|$)|\\b" + HEX + "(?: *[=:]|,? *(?:value|data))");

    private final Sink sink;
    private int line;
    /** The address that this line seems to be about, or -1. */
    private long subject;

    private @Nullable Long asked;
    private @Nullable Run last;
    private @Nullable Run openRow;
    private boolean repeating;

    private DumpText(Sink sink) {
        this.sink = sink;
    }

    /** Keeps nothing of a line once the sink has had it. */
    static void parse(byte[] text, Sink sink) throws IOException {
        DumpText reader = new DumpText(sink);
        Lines lines = new Lines(UserText.of(new ByteArrayInputStream(text)).reader());
        for (String content = lines.next(); content != null; content = lines.next()) {
            reader.line++;
            reader.subject = -1;
            try {
                if (content.length() > Lines.LONGEST) {
                    throw new Unreadable("is longer than " + Lines.LONGEST + " characters");
                }
                reader.read(SPACE.matcher(COLOUR.matcher(content).replaceAll(""))
                        .replaceAll(" ")
                        .trim());
            } catch (Unreadable e) {
                reader.openRow = null;
                sink.unreadable(reader.line, reader.subject, e.why);
            }
        }
    }

    private static Pattern pattern(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }

    private void read(String text) throws IOException, Unreadable {
        if (text.isEmpty()) {
            return;
        }
        Long address = asked;
        asked = null;
        Matcher found = COMMAND.matcher(text);
        if (found.find()) {
            asked = hex(found.group(1));
        } else if (text.indexOf('@') >= 0 && found.usePattern(OURS).find(0)) {
            add(Form.ROW, hex(found.group(2)), found.group(3), found.group(1));
        } else if (text.indexOf('"') >= 0 && found.usePattern(OUR_JSON).find(0)) {
            add(
                    Form.ROW,
                    Long.parseLong(found.group(2)),
                    Long.toHexString(Long.parseLong(found.group(3))),
                    found.group(1));
        } else if (text.equals("*")) {
            repeating = true;
        } else if (text.startsWith("#")) {
            readComment(VerilogNumbers.rewrite(text.substring(1).strip()));
        } else if (!OUR_PROSE.matcher(text).find()) {
            readNumbers(
                    VerilogNumbers.rewrite(
                            LOG_TIME.matcher(text).replaceFirst("").replace("\"", "")),
                    address);
        }
    }

    /** Questa starts each line of its transcript as others start a comment. */
    private static void readComment(String text) throws Unreadable {
        if (LABELLED.matcher(text).find() || DAMAGED.matcher(text).find()) {
            throw new Unreadable("starts with #, which makes it a comment; cut that off a simulator's transcript");
        }
    }

    private void readNumbers(String text, @Nullable Long address) throws IOException, Unreadable {
        Matcher found = ALONE.matcher(text);
        if (found.find()) {
            readAlone(text, address);
        } else if (address != null && isPrefixed(text)) {
            subject = address;
            throw new Unreadable(NO_VALUE);
        } else if (found.usePattern(ROW).find(0)
                && DIGIT.matcher(found.group(1)).find()) {
            subject = hex(found.group(1));
            readRow(subject, found.group(2), found.group(3));
        } else if (CHATTER.matcher(text).find() && !isPrefixed(text)) {
            sink.passOver();
        } else if (found.usePattern(LABELLED).find(0)) {
            boolean named = ONLY_A_NAME
                    .matcher(text.substring(found.end(1), found.start(2) - 2))
                    .matches();
            add(named ? Form.LABELLED : Form.PROSE, hex(found.group(1)), found.group(2), null);
        } else if (found.usePattern(DAMAGED).find(0)) {
            subject = hex(requireNonNullElse(found.group(1), found.group(2)));
            throw new Unreadable(NO_VALUE);
        } else if (found.usePattern(SWAPPED_HEADING).find(0)) {
            throw bad("puts the values before the addresses: swap the columns");
        } else {
            sink.passOver();
        }
    }

    private void readAlone(String number, @Nullable Long address) throws IOException, Unreadable {
        if (address != null) {
            add(Form.ROW, address, number, null);
        } else if (openRow != null) {
            endRow(hex(number));
        } else if (isPrefixed(number)) {
            subject = hex(number);
            throw new Unreadable("has a value without its address");
        } else {
            sink.passOver();
        }
    }

    /** Bare rows, with only spaces after the address, come from hexdump and od; xxd writes a colon. */
    private void readRow(long address, String gap, String rest) throws IOException, Unreadable {
        boolean bare = gap.isBlank();
        List<String> groups = groups(COMMENT.matcher(rest).replaceFirst(""));
        boolean prefixed = isPrefixed(groups.get(0));
        if (!gap.contains(":") && (prefixed || !bare)) {
            // A table's further columns, such as the value that was expected, are not the next registers.
            groups = groups.subList(0, 1);
        }
        int digits = prefixed ? 8 : groups.get(0).length();
        if ((digits != 2 && digits != 4 && digits != 8) || groups.size() * digits % 8 != 0) {
            throw new Unreadable("does not hold whole 32-bit words in hex; write each with 0x or with all 8 digits");
        }
        List<Integer> words = new ArrayList<>();
        int perWord = 8 / digits;
        for (int first = 0; first < groups.size(); first += perWord) {
            int word = 0;
            for (int part = 0; part < perWord; part++) {
                int value = word(hex(groups.get(first + part)));
                boolean inByteOrder = digits == 4 && !bare;
                word |= (inByteOrder ? Integer.reverseBytes(value) >>> 16 : value) << (part * digits * 4);
            }
            words.add(word);
        }
        if (digits == 8 && rest.endsWith(ascii(words, true)) && !rest.endsWith(ascii(words, false))) {
            throw bad("has its words in byte order, as its text column shows; use xxd -e or plain xxd");
        }
        boolean continuous = bare && !prefixed && words.size() > 1;
        if (repeating || continuous) {
            endRow(address);
        }
        Run row = add(new Run(line, Form.ROW, address, (long) words.size() * Integer.BYTES, words, null));
        openRow = continuous || digits < 8 ? row : null;
    }

    /** The numbers of a row, without the text column, which can look like more of them. */
    private static List<String> groups(String rest) throws Unreadable {
        List<String> groups = new ArrayList<>();
        boolean prefixed = isPrefixed(rest);
        // Two spaces end the numbers, except amid a row of single bytes, and in the wide rows of hexdump -x.
        String tight = WIDE_ROW.matcher(rest).matches()
                ? rest.replace("    ", " ")
                : HALF_ROW.matcher(rest).replaceFirst("$1");
        String numbers = prefixed ? rest : tight.split(" {2}", 2)[0];
        for (String group : SEPARATOR.split(numbers, -1)) {
            boolean alike = groups.isEmpty()
                    || (prefixed
                            ? isPrefixed(group)
                            : group.length() == groups.get(0).length());
            boolean number = WHOLE_NUMBER.matcher(group).matches();
            if (alike && !number && DIGIT.matcher(group).lookingAt()) {
                throw new Unreadable(NO_VALUE);
            }
            if (!alike || !number) {
                break;
            }
            groups.add(group);
        }
        return groups.isEmpty() ? List.of("") : groups;
    }

    private static String ascii(List<Integer> words, boolean highByteFirst) {
        StringBuilder text = new StringBuilder();
        for (int word : words) {
            int ordered = highByteFirst ? Integer.reverseBytes(word) : word;
            for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
                char letter = (char) (ordered >>> shift & 0xFF);
                text.append(letter >= ' ' && letter <= '~' ? letter : '.');
            }
        }
        return text.toString().stripTrailing();
    }

    /** The row before reaches up to this address: by itself, or repeated by a {@code *} line. */
    private void endRow(long address) throws IOException, Unreadable {
        Run row = openRow != null || !repeating ? openRow : last;
        if (row != null && repeating && address > row.address) {
            add(new Run(row.line, Form.ROW, row.address, address - row.address, row.words, null));
        } else if (row != null && address != row.address + row.bytes) {
            throw bad("does not follow the line before: a line is missing, or the offsets are not hex (od needs -A x)");
        }
        openRow = null;
        repeating = false;
    }

    private void add(Form form, long address, String value, @Nullable String register) throws IOException, Unreadable {
        subject = address;
        add(new Run(line, form, address, Integer.BYTES, List.of(word(hex(value))), register));
    }

    private Run add(Run run) throws IOException, Unreadable {
        if (run.address % Integer.BYTES != 0) {
            throw new Unreadable(
                    "has the address 0x%x, which is not a multiple of 4; addresses are hex".formatted(run.address));
        }
        last = run;
        sink.take(run);
        return run;
    }

    private static int word(long value) throws Unreadable {
        if (value >>> Integer.SIZE != 0) {
            throw new Unreadable("has the value 0x%x, but registers have 32 bits".formatted(value));
        }
        return (int) value;
    }

    private static long hex(String number) throws Unreadable {
        try {
            return Long.parseLong(isPrefixed(number) ? number.substring(2) : number, 16);
        } catch (NumberFormatException e) {
            throw new Unreadable("has a number that is too long for an address or a value");
        }
    }

    private static boolean isPrefixed(String number) {
        return number.regionMatches(true, 0, "0x", 0, 2);
    }

    /** For what shows that the other lines would be misread too. */
    private IOException bad(String what) {
        return new IOException("line " + line + " " + what);
    }
}

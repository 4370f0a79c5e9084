package io.rocecm.ernic.dump;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads addresses and words out of what register-reading tools print. Lines without them, such as prompts, are skipped. */
final class DumpText {
    /**
     * Words that lie one after another.
     *
     * @param bytes how far they reach; more than {@code words} covers where a {@code *} line repeats them
     * @param register the name that our own output gives, if this is ours
     */
    record Run(
            int line,
            long address,
            long bytes,
            List<Integer> words,
            @Nullable String register) {}

    private static final int LONGEST_LINE = 4096;
    private static final String HEX = "0x(\\p{XDigit}{1,16})\\b";
    private static final String NUMBER = "(?:0x)?\\p{XDigit}++";
    private static final String GAP = "[\\s:=,;|>-]++";

    private static final Pattern OURS = pattern("\\b(\\w++) ++@" + HEX + " = " + HEX);
    private static final Pattern OUR_JSON =
            pattern("\"register\": ?\"(\\w++)\".*?\"offset\": ?(\\d{1,10})\\b.*?\"value\": ?(\\d{1,10})\\b");
    private static final Pattern OUR_PROSE = pattern("^(#|\\{|(error|warning|note)\\b)");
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

    private final List<Run> runs = new ArrayList<>();
    private int line;
    private @Nullable Long asked;
    private @Nullable Run openRow;
    private boolean repeating;

    private DumpText() {}

    static List<Run> parse(String text) throws IOException {
        DumpText reader = new DumpText();
        for (String content : text.lines().toList()) {
            reader.line++;
            if (content.length() > LONGEST_LINE) {
                throw reader.bad("is longer than " + LONGEST_LINE + " characters");
            }
            reader.read(COLOUR.matcher(content)
                    .replaceAll("")
                    .replaceAll("[\\h\\uFEFF]", " ")
                    .strip());
        }
        return reader.runs;
    }

    private static Pattern pattern(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }

    private void read(String text) throws IOException {
        if (text.isEmpty()) {
            return;
        }
        Long address = asked;
        asked = null;
        Matcher found = COMMAND.matcher(text);
        if (found.find()) {
            asked = hex(found.group(1));
        } else if (found.usePattern(OURS).find(0)) {
            add(hex(found.group(2)), hex(found.group(3)), found.group(1));
        } else if (found.usePattern(OUR_JSON).find(0)) {
            add(Long.parseLong(found.group(2)), Long.parseLong(found.group(3)), found.group(1));
        } else if (text.equals("*")) {
            repeating = true;
        } else if (!OUR_PROSE.matcher(text).find()) {
            readNumbers(LOG_TIME.matcher(text).replaceFirst("").replace("\"", ""), address);
        }
    }

    private void readNumbers(String text, @Nullable Long address) throws IOException {
        Matcher found = ALONE.matcher(text);
        if (found.find()) {
            if (address != null) {
                add(address, hex(text), null);
            } else if (openRow != null) {
                endRow(hex(text));
            } else if (isPrefixed(text)) {
                throw bad("has a value without its address");
            }
        } else if (found.usePattern(ROW).find(0) && found.group(1).matches(".*\\d.*")) {
            readRow(hex(found.group(1)), found.group(2), found.group(3));
        } else if (text.matches("(?i)(0x\\w++|\\p{XDigit}{5,16}:).*")
                && !LABELLED.matcher(text).find()) {
            throw bad("has an address but no value that can be read");
        } else if (found.usePattern(LABELLED).find(0) && !CHATTER.matcher(text).find()) {
            add(hex(found.group(1)), hex(found.group(2)), null);
        }
    }

    /** Bare rows, with only spaces after the address, come from hexdump and od; xxd writes a colon. */
    private void readRow(long address, String gap, String rest) throws IOException {
        boolean bare = gap.isBlank();
        List<String> groups = groups(COMMENT.matcher(rest).replaceFirst(""));
        boolean prefixed = isPrefixed(groups.get(0));
        if (!gap.contains(":") && (prefixed || !bare)) {
            // A table's further columns, such as the value that was expected, are not the next registers.
            groups = groups.subList(0, 1);
        }
        int digits = prefixed ? 8 : groups.get(0).length();
        if ((digits != 2 && digits != 4 && digits != 8) || groups.size() * digits % 8 != 0) {
            throw bad("does not hold whole 32-bit words in hex; write each with 0x or with all 8 digits");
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
        Run row = add(new Run(line, address, (long) words.size() * Integer.BYTES, words, null));
        openRow = continuous || digits < 8 ? row : null;
    }

    /** The numbers of a row, without the text column, which can look like more of them. */
    private static List<String> groups(String rest) {
        List<String> groups = new ArrayList<>();
        boolean prefixed = isPrefixed(rest);
        // Two spaces end the numbers, except amid a row of single bytes, and in the wide rows of hexdump -x.
        String tight = rest.matches("\\w{4}( {4}\\w{4})++")
                ? rest.replace("    ", " ")
                : rest.replaceFirst("^((\\w\\w ){8}) (?=\\w\\w )", "$1");
        String numbers = prefixed ? rest : tight.split(" {2}", 2)[0];
        for (String group : numbers.split("[ ,;|]+", -1)) {
            boolean alike = groups.isEmpty()
                    || (prefixed
                            ? isPrefixed(group)
                            : group.length() == groups.get(0).length());
            if (!alike || !group.matches("(?i)" + NUMBER)) {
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
    private void endRow(long address) throws IOException {
        Run row = openRow != null || !repeating || runs.isEmpty() ? openRow : runs.get(runs.size() - 1);
        if (row != null && repeating && address > row.address) {
            add(new Run(row.line, row.address, address - row.address, row.words, null));
        } else if (row != null && address != row.address + row.bytes) {
            throw bad("does not follow the line before: a line is missing, or the offsets are not hex (od needs -A x)");
        }
        openRow = null;
        repeating = false;
    }

    private void add(long address, long value, @Nullable String register) throws IOException {
        add(new Run(line, address, Integer.BYTES, List.of(word(value)), register));
    }

    private Run add(Run run) throws IOException {
        if (run.address % Integer.BYTES != 0) {
            throw bad("has the address 0x%x, which is not a multiple of 4; addresses are hex".formatted(run.address));
        }
        runs.add(run);
        return run;
    }

    private int word(long value) throws IOException {
        if (value >>> Integer.SIZE != 0) {
            throw bad("has the value 0x%x, but registers have 32 bits".formatted(value));
        }
        return (int) value;
    }

    private long hex(String number) throws IOException {
        try {
            return Long.parseLong(isPrefixed(number) ? number.substring(2) : number, 16);
        } catch (NumberFormatException e) {
            throw new IOException("line " + line + " has a number that is too long for an address or a value", e);
        }
    }

    private static boolean isPrefixed(String number) {
        return number.regionMatches(true, 0, "0x", 0, 2);
    }

    private IOException bad(String what) {
        return new IOException("line " + line + " " + what);
    }
}

package io.rocecm.testkit.conform;

import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Opcode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a data step. */
final class ShapeParser {
    private static final Pattern RUN = Pattern.compile("(any|[0-9]{1,3})(?::(.+))?");
    private static final Pattern BYTES = Pattern.compile("0x[0-9a-f]+");
    private static final int LAST_PATTERN = 255;
    private static final List<String> OPTIONS = List.of("again", "on", "times", "until", "after", "within");

    private final DataType type;
    private final boolean sending;
    private final List<Shape.Clause> clauses = new ArrayList<>();
    private @Nullable Payload payload;

    ShapeParser(DataType type, boolean sending) {
        this.type = type;
        this.sending = sending;
    }

    Shape shape(boolean again) {
        return new Shape(type, again, List.copyOf(clauses), payload);
    }

    /** Takes the next word. */
    void field(WordReader words) throws ScenarioFormatException {
        String word = words.next("a field");
        if (OPTIONS.stream().anyMatch(word::equalsIgnoreCase)) {
            throw words.error(
                    WordReader.quote(word) + " is out of place; the order is PACKET [again] [on NAME] [times N] "
                            + (sending ? "[until PACKET]" : "[after TIME] [within TIME]") + " FIELDS");
        }
        Matcher term = TermParser.split(words, word, sending);
        ScenarioStep.Relation relation = ScenarioStep.Relation.of(term.group(2));
        String name = term.group(1).toLowerCase(Locale.ROOT);
        String value = term.group(3).toLowerCase(Locale.ROOT);
        boolean bytes = type.isCut() && (name.equals("fill") || name.equals("data"));
        if (relation != ScenarioStep.Relation.EQUAL && (sending || bytes || name.equals("part"))) {
            throw words.error(WordReader.quote(name) + " takes = here, not " + relation.symbol);
        }
        if (bytes) {
            payload = name.equals("fill") ? filled(words, value) : written(words, value.replace("_", ""));
        } else {
            clauses.add(clause(words, named(words, name), relation, value));
        }
    }

    private DataField named(WordReader words, String name) throws ScenarioFormatException {
        List<DataField> fields = DataField.all(type).stream()
                .filter(field -> sending || !field.equals(DataField.OFFSET))
                .toList();
        DataField field = fields.stream()
                .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> words.error(type + " has no field " + WordReader.quote(name) + "; it has "
                        + (type.isCut() ? "fill, data, " : "")
                        + fields.stream().map(DataField::name).collect(Collectors.joining(", "))));
        if (sending && (field.equals(DataField.IP_CHECKSUM) || field.field().equals(Bth.PAD_COUNT))) {
            throw words.error(field.name() + " can be expected, but not set");
        }
        return field;
    }

    private Shape.Clause clause(WordReader words, DataField field, ScenarioStep.Relation relation, String value)
            throws ScenarioFormatException {
        boolean part = field.equals(DataField.PART);
        if ((value.contains("|") && (sending || part)) || (value.contains("..") && sending && !part)) {
            throw words.error(field.name() + " takes one value here, not " + WordReader.quote(value));
        }
        List<Shape.Range> ranges = new ArrayList<>();
        for (String choice : value.split("\\|", -1)) {
            String[] ends = choice.split("\\.\\.", 2);
            ranges.add(new Shape.Range(amount(words, field, ends[0]), amount(words, field, ends[ends.length - 1])));
        }
        return new Shape.Clause(words.line, field, relation, List.copyOf(ranges));
    }

    private static Amount amount(WordReader words, DataField field, String text) throws ScenarioFormatException {
        int named = names(field).indexOf(text);
        Amount amount = named >= 0 ? new Amount(named, Map.of()) : Amount.parse(words, text);
        if (amount.factors().isEmpty() && field.wrap(amount.constant()) != amount.constant()) {
            throw words.error(field.name() + " must be 0 to " + field.wrap(-1) + ", not " + WordReader.quote(text));
        }
        return amount;
    }

    /** Words for the values from 0 up. */
    private static List<String> names(DataField field) {
        if (field.equals(DataField.OPCODE)) {
            return IntStream.rangeClosed(0, Opcode.RC_SEND_ONLY_WITH_INVALIDATE.code())
                    .mapToObj(code -> Opcode.of(code).operation().name().toLowerCase(Locale.ROOT))
                    .toList();
        }
        if (field.place() == DataField.Place.CHECKSUM) {
            return List.of("good", "bad");
        }
        return field.field().width() == 1 ? List.of("false", "true") : List.of();
    }

    private static Payload written(WordReader words, String value) throws ScenarioFormatException {
        if (!BYTES.matcher(value).matches() || value.length() % 2 != 0) {
            throw words.error("data takes 0x and whole bytes of hex, not " + WordReader.quote(value));
        }
        return new Payload.Written(value.substring(2));
    }

    private Payload filled(WordReader words, String value) throws ScenarioFormatException {
        List<Payload.Run> runs = new ArrayList<>();
        for (String text : value.split(",", -1)) {
            Matcher run = RUN.matcher(text);
            boolean any = text.startsWith("any");
            if (!run.matches() || (any ? sending : Integer.parseInt(run.group(1)) > LAST_PATTERN)) {
                throw words.error("fill takes patterns from 0 to " + LAST_PATTERN + (sending ? "" : " or 'any'")
                        + ", as in fill=1 or fill=1:64,2, not " + WordReader.quote(value));
            }
            runs.add(new Payload.Run(
                    any ? Payload.ANY : Integer.parseInt(run.group(1)),
                    run.group(2) == null ? null : Amount.parse(words, run.group(2))));
        }
        return new Payload.Filled(List.copyOf(runs));
    }
}

package io.rocecm.testkit.conform;

import io.netty.util.NetUtil;
import io.rocecm.codec.Field;
import io.rocecm.codec.Format;
import io.rocecm.codec.Layout;
import io.rocecm.codec.cm.MessageType;
import io.rocecm.codec.cm.Mra;
import io.rocecm.codec.frame.Bth;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code field=value}, and checks that the value suits the field. */
final class TermParser {
    private static final List<MessageType> TYPES =
            List.copyOf(EnumSet.complementOf(EnumSet.of(MessageType.CLASS_PORT_INFO, MessageType.UNKNOWN)));
    private static final String OFFSET = "([+-]\\w+)";
    private static final Pattern TERM = Pattern.compile("([^!<>=]+)([!<>]?=)([^=].*)");
    private static final Pattern REFERENCE = Pattern.compile("\\$(\\w+)\\.([\\w.@]+)" + OFFSET + "?");
    private static final Pattern NEAR_SERVICE = Pattern.compile("(?i)\\$service" + OFFSET);
    private static final Pattern NEAR_TIMEOUT = Pattern.compile("(?i)\\$timeout" + OFFSET + "?");
    private static final Pattern NUMBER = Pattern.compile("0x([0-9a-f]{1,512})|([0-9]{1,20})");
    private static final Slot COUNT = number("times", Byte.SIZE);
    private static final Slot ADDEND = number("what is added", Integer.SIZE);
    /** Room for the longest headers that an opcode can announce. */
    private static final int SHORTEST_MAD = 64;

    private static final int LONGEST_MAD = 1024;

    private final Map<String, Set<MessageType>> known = new HashMap<>();
    private final Scenario.Version version;

    TermParser(Scenario.Version version) {
        this.version = version;
    }

    /** Lets a number that is no field be read like one. */
    private static Slot number(String name, int width) {
        return new Slot(name, Layout.builder(name, Long.BYTES).bits(name, 0, 0, width, Format.DECIMAL), 0);
    }

    static boolean isType(String word) {
        return TYPES.stream().anyMatch(type -> type.name().equalsIgnoreCase(word));
    }

    static MessageType type(WordReader words, String word) throws ScenarioFormatException {
        return words.choose(word, TYPES, "one of the messages " + TYPES);
    }

    /** Lets later steps refer to this message. Returns how many connections there now are. */
    int introduce(String connection, MessageType type) {
        known.computeIfAbsent(connection, name -> EnumSet.noneOf(MessageType.class))
                .add(type);
        return known.size();
    }

    boolean knows(String connection, MessageType type) {
        return known.getOrDefault(connection, Set.of()).contains(type);
    }

    /** What follows {@code times}: 0 to 255. */
    ScenarioStep.Value count(WordReader words, String connection) throws ScenarioFormatException {
        return value(words, words.next("a count"), connection, COUNT);
    }

    /** One term; or for {@code reserved}, one for each reserved field of the message's body. */
    List<ScenarioStep.Term> term(WordReader words, String connection, MessageType type, boolean sending)
            throws ScenarioFormatException {
        Matcher term = split(words, words.next("a field"), sending);
        ScenarioStep.Relation relation = ScenarioStep.Relation.of(term.group(2));
        List<Slot> slots = term.group(1).equalsIgnoreCase("reserved")
                ? Slot.all(type).stream()
                        .filter(slot -> slot.name().startsWith("reserved@"))
                        .toList()
                : List.of(slot(words, type, term.group(1)));
        if (slots.isEmpty()) {
            throw words.error(type + " has no reserved bits");
        }
        List<ScenarioStep.Term> terms = new ArrayList<>();
        for (Slot slot : slots) {
            ScenarioStep.Term parsed =
                    new ScenarioStep.Term(words.line, slot, relation, value(words, term.group(3), connection, slot));
            if (sending) {
                checkSendable(words, parsed);
            }
            terms.add(parsed);
        }
        return terms;
    }

    /** Its groups are the field, the relation and the value. */
    static Matcher split(WordReader words, String word, boolean sending) throws ScenarioFormatException {
        Matcher term = TERM.matcher(word);
        if (!term.matches()) {
            throw words.error(WordReader.quote(word) + " is not FIELD=VALUE"
                    + (sending ? "" : ", nor a comparison with !=, <= or >="));
        }
        return term;
    }

    private static void checkSendable(WordReader words, ScenarioStep.Term term) throws ScenarioFormatException {
        Slot slot = term.slot();
        if (term.relation() != ScenarioStep.Relation.EQUAL) {
            throw words.error("'send' sets fields with =, not " + term.relation().symbol);
        }
        if (slot.equals(Slot.IP_CHECKSUM) || slot.field().equals(Bth.PAD_COUNT)) {
            throw words.error(slot.name() + " can be expected, but not set");
        }
        if (slot.equals(Slot.LENGTH)) {
            int length = term.value() instanceof ScenarioStep.Literal literal
                    ? literal.number().intValue()
                    : 0;
            if (length < SHORTEST_MAD || length > LONGEST_MAD) {
                throw words.error("mad.length must be a number from " + SHORTEST_MAD + " to " + LONGEST_MAD);
            }
        }
    }

    static Slot slot(WordReader words, MessageType type, String name) throws ScenarioFormatException {
        Optional<Slot> slot = Slot.find(type, name);
        if (slot.isPresent()) {
            return slot.get();
        }
        String part = name.toLowerCase(Locale.ROOT).replace("_", "");
        List<String> alike = Slot.all(type).stream()
                .map(Slot::name)
                .filter(other -> other.toLowerCase(Locale.ROOT).contains(part))
                .limit(4)
                .toList();
        List<String> own = type.layout().fields().stream().map(Field::name).toList();
        throw words.error(type + " has no field " + WordReader.quote(name)
                + (alike.isEmpty()
                        ? "; it has " + String.join(", ", own)
                        : "; did you mean " + String.join(" or ", alike) + "?"));
    }

    private ScenarioStep.Value value(WordReader words, String text, String connection, Slot slot)
            throws ScenarioFormatException {
        if (!text.startsWith("$")) {
            return new ScenarioStep.Literal(literal(words, text, slot));
        }
        for (ScenarioStep.Setting setting : ScenarioStep.Setting.values()) {
            if (setting.symbol.equalsIgnoreCase(text)) {
                if (!setting.fits(slot)) {
                    throw words.error(setting.symbol + " does not fit " + slot.name());
                }
                return setting;
            }
        }
        Matcher timeout = NEAR_TIMEOUT.matcher(text);
        if (timeout.matches()) {
            version.require(Scenario.Version.TWO, words, "$timeout");
            if (!slot.name().endsWith("Timeout")) {
                throw words.error("$timeout does not fit " + slot.name());
            }
            return new ScenarioStep.NearTimeout(timeout.group(1) == null ? 0 : offset(words, timeout.group(1)));
        }
        Matcher near = NEAR_SERVICE.matcher(text);
        return near.matches() && ScenarioStep.Setting.SERVICE.fits(slot)
                ? new ScenarioStep.NearService(offset(words, near.group(1)))
                : reference(words, text, connection, slot);
    }

    private static long offset(WordReader words, String signed) throws ScenarioFormatException {
        long size = literal(words, signed.substring(1), ADDEND).longValue();
        return signed.startsWith("-") ? -size : size;
    }

    private ScenarioStep.Value reference(WordReader words, String text, String own, Slot target)
            throws ScenarioFormatException {
        Matcher reference = REFERENCE.matcher(text);
        if (!reference.matches()
                || !(isType(reference.group(1)) || reference.group(2).contains("."))) {
            throw words.error(
                    WordReader.quote(text) + " is not a field such as $REP.localQpn or $b.REQ.localCommId+1, nor "
                            + Stream.of(ScenarioStep.Setting.values())
                                    .map(setting -> setting.symbol)
                                    .collect(Collectors.joining(", ")));
        }
        boolean named = !isType(reference.group(1));
        String connection = named ? reference.group(1).toLowerCase(Locale.ROOT) : own;
        String[] path =
                named ? reference.group(2).split("\\.", 2) : new String[] {reference.group(1), reference.group(2)};
        MessageType type = type(words, path[0]);
        if (!knows(connection, type)) {
            throw words.error("no earlier step has " + CmPacket.one(type) + " on " + WordReader.quote(connection));
        }
        Slot source = slot(words, type, path[1]);
        if (source.width() > target.width()) {
            throw words.error(source.name() + " has " + source.width() + " bits, and " + target.name() + " only "
                    + target.width());
        }
        long offset = reference.group(3) == null ? 0 : offset(words, reference.group(3));
        return new ScenarioStep.Reference(connection, type, source, offset);
    }

    private static BigInteger literal(WordReader words, String text, Slot slot) throws ScenarioFormatException {
        String word = text.toLowerCase(Locale.ROOT).replace("_", "");
        List<String> names = names(slot);
        if (names.contains(word)) {
            return BigInteger.valueOf(names.indexOf(word));
        }
        if (word.equals("ones") || word.equals("0")) {
            return word.equals("0") ? BigInteger.ZERO : slot.ones();
        }
        Matcher number = NUMBER.matcher(word);
        String hex = number.matches() ? number.group(1) : null;
        if (slot.holdsAddress()) {
            return address(words, text, hex, slot);
        }
        if (slot.holdsBytes()) {
            if (hex == null
                    || hex.length() % 2 != 0
                    || hex.length() / 2 > slot.field().length()) {
                throw words.error(slot.name() + " takes 0x and up to "
                        + slot.field().length() + " whole bytes of hex, not " + WordReader.quote(text));
            }
            return slot.filled(HexFormat.of().parseHex(hex));
        }
        BigInteger value = hex != null ? new BigInteger(hex, 16) : number.matches() ? new BigInteger(word) : null;
        if (value == null || value.bitLength() > slot.width()) {
            throw words.error(
                    slot.name() + " must be 0 to " + slot.ones() + (names.isEmpty() ? "" : " or one of " + names)
                            + ", not " + WordReader.quote(text) + codeFor(text, slot));
        }
        return value;
    }

    /** Fewer hex digits are refused: they would fill the field's start, and an IPv4 address lies at its end. */
    private static BigInteger address(WordReader words, String text, @Nullable String hex, Slot slot)
            throws ScenarioFormatException {
        if (hex != null && hex.length() == 2 * slot.field().length()) {
            return new BigInteger(hex, 16);
        }
        byte[] address = NetUtil.createByteArrayFromIpAddressString(text);
        if (address == null) {
            throw words.error(
                    slot.name() + " takes an IP address, or 0x and 32 hex digits, not " + WordReader.quote(text));
        }
        return slot.address(address);
    }

    /** A hint for someone who wrote what a code means, as in {@code pathMtu=1024}. */
    private static String codeFor(String meaning, Slot slot) {
        Pattern explained = Pattern.compile("(?i)\\(" + Pattern.quote(meaning) + "\\b");
        return IntStream.range(0, 1 << Math.min(slot.width(), Byte.SIZE))
                .mapToObj(code -> slot.show(BigInteger.valueOf(code)))
                .filter(shown -> explained.matcher(shown).find())
                .findFirst()
                .map(shown -> "; did you mean " + shown + "?")
                .orElse("");
    }

    /** Words for the values from 0 up. */
    private static List<String> names(Slot slot) {
        if (slot.equals(Slot.ICRC) || slot.equals(Slot.IP_CHECKSUM)) {
            return List.of("good", "bad");
        }
        if (slot.name().equals("subject")) {
            return List.of("req", "rep", slot.field().equals(Mra.SUBJECT) ? "lap" : "other");
        }
        return slot.width() == 1 ? List.of("false", "true") : List.of();
    }
}

package io.rocecm.testkit.conform;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a scenario's version and header, and hands its steps to a {@link StepParser}. */
final class ScenarioParser {
    static final String TOO_LARGE = "a scenario has at most 256 KiB";

    private static final String MAGIC = "rocecm-scenario";
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** The first word of a line of the header. */
    private enum Key {
        CHECKS,
        PEER,
        LEVEL,
        NEEDS,
        SLOW,
        CATCHES,
        EFFECT
    }

    private enum Level {
        REQUIRED,
        ADVISED
    }

    private final String source;
    private final String text;
    private final Deque<WordReader> lines = new ArrayDeque<>();
    private final Set<Scenario.Need> needs = EnumSet.noneOf(Scenario.Need.class);
    private final List<String> checks = new ArrayList<>();
    private final List<Remark> catches = new ArrayList<>();
    private final List<Scenario.Effect> effects = new ArrayList<>();
    private final List<String> buildsOn = new ArrayList<>();
    private Scenario.Version version = Scenario.Version.ONE;
    private Scenario.@Nullable Peer peer;
    private @Nullable Level level;
    private boolean slow;

    ScenarioParser(String source, String text) {
        this.source = source;
        this.text = text;
    }

    Scenario parse() throws ScenarioFormatException {
        split();
        WordReader last = readVersion();
        while (!lines.isEmpty() && !StepParser.startsStep(lines.element())) {
            last = lines.remove();
            readHeaderLine(last);
        }
        if (lines.isEmpty()) {
            throw last.error("the scenario has no steps: send, expect, assume or wait");
        }
        if (peer == null || level == null || checks.isEmpty()) {
            String missing = checks.isEmpty()
                    ? "'checks' and a sentence"
                    : peer == null ? "'peer listener' or 'peer client'" : "'level required' or 'level advised'";
            throw lines.element().error("a line with " + missing + " must come before the first step");
        }
        if (peer == Scenario.Peer.CLIENT
                && (needs.contains(Scenario.Need.ACCEPT) || needs.contains(Scenario.Need.REJECT))) {
            throw lines.element()
                    .error("'needs accept' and 'needs reject' are for listeners, and the peer is a client");
        }
        for (String name : buildsOn) {
            if (name.startsWith("client-") != (peer == Scenario.Peer.CLIENT)) {
                throw lines.element().error("it cannot build on " + name + ", which is for the other kind of peer");
            }
        }
        Scenario.Header header = new Scenario.Header(
                version,
                peer,
                level == Level.REQUIRED,
                slow,
                Set.copyOf(needs),
                String.join(" ", checks),
                List.copyOf(buildsOn),
                List.copyOf(catches),
                List.copyOf(effects));
        return new Scenario(source, text, header, new StepParser(version, peer, lines).parse());
    }

    private void split() throws ScenarioFormatException {
        if (text.length() > Scenario.MAX_SIZE) {
            throw new ScenarioFormatException(source, 1, TOO_LARGE);
        }
        if (text.indexOf(0) >= 0) {
            throw new ScenarioFormatException(source, 1, "this is binary or UTF-16; save the scenario as UTF-8 text");
        }
        int number = 0;
        for (String line : text.replace(BYTE_ORDER_MARK, "").lines().toList()) {
            WordReader words = new WordReader(source, ++number, line);
            if (!words.isEmpty()) {
                lines.add(words);
            }
        }
    }

    private WordReader readVersion() throws ScenarioFormatException {
        WordReader first = lines.isEmpty() ? new WordReader(source, 1, "") : lines.remove();
        if (!first.take(MAGIC)) {
            throw first.error("a scenario starts with '" + MAGIC + " 2'");
        }
        String number = first.next("the format's version");
        version = switch (number) {
            case "1" -> Scenario.Version.ONE;
            case "2" -> Scenario.Version.TWO;
            default -> throw first.error("this rocecm reads formats 1 and 2, not " + WordReader.quote(number));
        };
        first.end();
        return first;
    }

    private void readHeaderLine(WordReader words) throws ScenarioFormatException {
        if (words.take("builds-on")) {
            readBuildsOn(words);
            return;
        }
        Key key = words.oneOf(
                List.of(Key.values()),
                "one of checks, peer, level, needs, slow, builds-on, effect, catches, send, expect, assume and wait");
        if ((key == Key.PEER && peer != null) || (key == Key.LEVEL && level != null)) {
            throw words.error("a scenario has one '" + key.name().toLowerCase(Locale.ROOT) + "' line");
        }
        switch (key) {
            case CHECKS -> checks.add(words.prose());
            case CATCHES ->
                catches.add(
                        version == Scenario.Version.ONE
                                ? Remark.always(words.prose())
                                : Remark.parse(words, words.prose()));
            case EFFECT -> effects.add(readEffect(words));
            case PEER -> peer = words.oneOf(List.of(Scenario.Peer.values()), "listener or client");
            case LEVEL -> level = words.oneOf(List.of(Level.values()), "required or advised");
            case SLOW -> slow = true;
            case NEEDS -> {
                do {
                    needs.add(words.oneOf(
                            List.of(Scenario.Need.values()),
                            "ipv4, ipv6, accept, reject, region, echo, rping or fresh"));
                } while (!words.isEmpty());
                if (needs.containsAll(Set.of(Scenario.Need.IPV4, Scenario.Need.IPV6))
                        || needs.containsAll(Set.of(Scenario.Need.ACCEPT, Scenario.Need.REJECT))) {
                    throw words.error("no run can meet all of these needs; for either of two, name neither");
                }
            }
        }
        words.end();
    }

    private void readBuildsOn(WordReader words) throws ScenarioFormatException {
        version.require(Scenario.Version.TWO, words, "'builds-on'");
        do {
            String name = words.next("the name of a built-in scenario").toLowerCase(Locale.ROOT);
            if (!Scenario.builtInNames().contains(name)) {
                throw words.error(WordReader.quote(name) + " is not a built-in scenario");
            }
            buildsOn.add(name);
        } while (!words.isEmpty());
    }

    private Scenario.Effect readEffect(WordReader words) throws ScenarioFormatException {
        version.require(Scenario.Version.TWO, words, "'effect'");
        Scenario.Harm harm = words.oneOf(List.of(Scenario.Harm.values()), "fatal, serious or minor");
        WordReader rest = words.within(words.prose());
        return new Scenario.Effect(harm, Remark.parse(words, rest.prose()));
    }
}

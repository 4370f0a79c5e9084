package io.rocecm.testkit.conform;

import io.rocecm.api.internal.UserText;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.MessageType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A conformance test, read from the text that {@code docs/scenarios.md} describes. Immutable and thread-safe. */
public final class Scenario {
    /** How the name of a scenario's file ends. */
    public static final String EXTENSION = ".scenario";

    private static final String DATA_PREFIX = "data-";

    static final int MAX_SIZE = 256 * 1024;

    private static final Set<MessageType> OFFERS = Set.of(MessageType.REQ, MessageType.REP);
    private static final Set<MessageType> ENDINGS = Set.of(MessageType.REJ, MessageType.DREP);

    /** Which side the implementation under test plays. */
    public enum Peer {
        LISTENER,
        CLIENT
    }

    /** What must be true for a scenario to run. */
    enum Need {
        IPV4,
        IPV6,
        ACCEPT,
        REJECT,
        REGION,
        ECHO,
        RPING,
        /** A queue pair that is new, and that the scenario may break. */
        FRESH
    }

    /** The versions of the format. Each has all the words of those before it. */
    enum Version {
        ONE,
        TWO;

        void require(Version least, WordReader words, String what) throws ScenarioFormatException {
            if (compareTo(least) < 0) {
                throw words.error(what + " needs 'rocecm-scenario 2' in the first line");
            }
        }
    }

    /** How bad a fault is, worst first. */
    enum Harm {
        FATAL,
        SERIOUS,
        MINOR
    }

    /** What a fault would do to a Linux peer. */
    record Effect(Harm harm, Remark remark) {}

    /** The statements before the first step. */
    record Header(
            Version version,
            Peer peer,
            boolean required,
            boolean slow,
            Set<Need> needs,
            String checks,
            List<String> buildsOn,
            List<Remark> catches,
            List<Effect> effects) {}

    private final String source;
    private final String text;
    private final Header header;
    private final List<ScenarioStep> steps;

    Scenario(String source, String text, Header header, List<ScenarioStep> steps) {
        this.source = source;
        this.text = text;
        this.header = header;
        this.steps = List.copyOf(steps);
    }

    /** Reads a scenario's text. {@code source} is its file's name or path, which names it and appears in errors. */
    public static Scenario parse(String source, String text) throws ScenarioFormatException {
        return new ScenarioParser(source, text).parse();
    }

    /** Reads a file of up to 256 KiB: UTF-8, or UTF-16 with a byte-order mark. */
    public static Scenario read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_SIZE + 1);
            if (bytes.length > MAX_SIZE) {
                throw new ScenarioFormatException(file.toString(), 1, ScenarioParser.TOO_LARGE);
            }
            StringWriter text = new StringWriter();
            UserText.of(new ByteArrayInputStream(bytes)).reader().transferTo(text);
            return parse(file.toString(), text.toString());
        }
    }

    /** The connection manager's scenarios that come with rocecm, in the order in which they are best run. */
    public static List<Scenario> builtIn() {
        return builtIn(Suite.CM);
    }

    /** The scenarios of a suite that come with rocecm, in the order in which they are best run. */
    public static List<Scenario> builtIn(Suite suite) {
        return builtInNames().stream()
                .filter(name -> suite == Suite.ALL || name.startsWith(DATA_PREFIX) == (suite == Suite.DATA))
                .map(Scenario::builtIn)
                .toList();
    }

    /**
     * A generated test of a listener. Each number, whatever its value, stands for one operation and what befalls it on the
     * way, and a shorter list is a simpler test. With data, it needs a region and an echo.
     *
     * @throws IllegalArgumentException for more than 50 numbers
     */
    public static Scenario generated(Suite suite, List<Integer> moves) {
        List<Move.Kind> kinds = Move.kinds(suite, true, true, true);
        return new Script(
                        "generated",
                        Mtu.MTU_1024.bytes(),
                        moves.stream().map(number -> Move.of(number, kinds)).toList())
                .scenario();
    }

    static Scenario builtIn(String name) {
        try {
            return parse(name + EXTENSION, resource(name + EXTENSION));
        } catch (ScenarioFormatException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> builtInNames() {
        return resource("index.txt").lines().toList();
    }

    private static String resource(String name) {
        try (InputStream in = Scenario.class.getResourceAsStream(name)) {
            return new String(Objects.requireNonNull(in, name).readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The file's name, without its directory and extension. */
    public String name() {
        String file = source.substring(source.lastIndexOf('/') + 1);
        int dot = file.lastIndexOf('.');
        return dot > 0 ? file.substring(0, dot) : file;
    }

    /** The file, as it was named when it was read. */
    public String source() {
        return source;
    }

    /** The whole file. */
    public String text() {
        return text;
    }

    public Peer peer() {
        return header.peer();
    }

    /** False if what it checks is only advised. */
    public boolean isRequired() {
        return header.required();
    }

    public boolean isSlow() {
        return header.slow();
    }

    /** What it checks, in a sentence or two. */
    public String checks() {
        return header.checks();
    }

    /** Known defects that make it fail, in words. */
    public List<String> catches() {
        return header.catches().stream().map(Remark::text).toList();
    }

    List<String> causes(Symptom symptom) {
        return header.catches().stream()
                .filter(cause -> cause.fits().test(symptom))
                .map(Remark::text)
                .toList();
    }

    Optional<Effect> effect(Symptom symptom) {
        return header.effects().stream()
                .filter(effect -> effect.remark().fits().test(symptom))
                .findFirst();
    }

    /** Whether its times follow the peer's pace. */
    boolean isPaced() {
        return header.version() != Version.ONE;
    }

    List<String> buildsOn() {
        return header.buildsOn();
    }

    Set<Need> needs() {
        return header.needs();
    }

    /** The most connections that its steps hold at once. */
    int queuePairs() {
        Set<String> open = new HashSet<>();
        int most = 0;
        for (ScenarioStep step : steps) {
            if (step instanceof ScenarioStep.Connect connect) {
                open.add(connect.connection());
            } else if (step instanceof ScenarioStep.Expect expect && OFFERS.contains(expect.type())) {
                open.add(expect.connection());
            } else if (step instanceof ScenarioStep.Expect expect && ENDINGS.contains(expect.type())) {
                open.remove(expect.connection());
            } else if (step instanceof ScenarioStep.Send send && ENDINGS.contains(send.type())) {
                open.remove(send.connection());
            } else if (step instanceof ScenarioStep.Close close) {
                open.remove(close.connection());
            }
            most = Math.max(most, open.size());
        }
        return most;
    }

    /** Whether it uses a CM message, a field of one, or a second connection. */
    boolean needsCm() {
        return steps.stream().filter(ScenarioStep.Connect.class::isInstance).count() != 1
                || steps.stream()
                        .anyMatch(step -> step instanceof ScenarioStep.Send
                                || step instanceof ScenarioStep.Expect
                                || step instanceof ScenarioStep.Close
                                || (step instanceof ScenarioStep.Connect connect
                                        && !connect.request().terms().isEmpty()));
    }

    List<ScenarioStep> steps() {
        return steps;
    }

    @Override
    public String toString() {
        return name();
    }
}

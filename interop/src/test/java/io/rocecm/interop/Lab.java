package io.rocecm.interop;

import io.rocecm.codec.cm.MessageType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;

/**
 * A test's hold on the lab: {@code @RegisterExtension final Lab lab = new Lab();}. Programs start in the background.
 * When the test ends they are killed and its losses are lifted; if it failed, all their output joins the failure.
 */
final class Lab implements AfterEachCallback {
    static final Path ROOT = Path.of(System.getProperty("rocecm.root"));
    static final String ROCECM = ROOT.resolve("rocecm").toString();

    /** On the bridge {@code roce0}, which is the guest's {@code eth0}. */
    static final String US = "192.0.2.1";

    static final String LINUX = "192.0.2.11";
    static final String US_V6 = "2001:db8:1::1";
    static final String LINUX_V6 = "2001:db8:1::11";

    /** On the bridge {@code iwarp0}, which is the guest's {@code eth1}. */
    static final String US_IWARP = "198.51.100.1";

    static final String LINUX_IWARP = "198.51.100.11";
    static final String US_IWARP_V6 = "2001:db8:2::1";
    static final String LINUX_IWARP_V6 = "2001:db8:2::11";

    /** The programs are brief, and the optimising compiler would only take a core from the guest. */
    private static final String JAVA_OPTIONS = "-XX:TieredStopAtLevel=1";

    private static final AtomicInteger SERIAL = new AtomicInteger();

    private final List<Program> programs = new ArrayList<>();
    private final List<Loss> losses = new ArrayList<>();
    private final List<Runnable> undoings = new ArrayList<>();

    /** A port that no other test of this run has used. */
    static int freshPort() {
        return 10_000 + SERIAL.incrementAndGet();
    }

    /** For {@code --guid}. Linux tells connections apart by GUID and QPN alone, and our default GUID is the bridge's. */
    static String freshGuid() {
        return "0200%012x".formatted(SERIAL.incrementAndGet());
    }

    /** {@code HOST:PORT} or {@code [V6]:PORT}. */
    static String address(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Splits a line at its spaces, and adds further words as they are. */
    static String[] words(String line, String... more) {
        return Stream.concat(Stream.of(line.trim().split(" +")), Stream.of(more))
                .toArray(String[]::new);
    }

    /** Starts {@code ./rocecm} in the lab's namespace. The arguments are as for {@link #words}. */
    Program rocecm(String line, String... more) {
        return host(
                Stream.concat(Stream.of(ROCECM), Stream.of(words(line, more))).toArray(String[]::new));
    }

    /** Starts {@code ./rocecm listen --json}, and waits until it listens. */
    Program listen(String host, int port, String options) {
        Program listener = rocecm("listen " + address(host, port) + " --json " + onTheModel(options));
        listener.await("listening");
        return listener;
    }

    /** Starts {@code ./rocecm connect --json}. */
    Program connect(String host, int port, String options) {
        return rocecm("connect " + address(host, port) + " --json " + onTheModel(options));
    }

    /** The lab has no board. Saying so spares each test the reminder that a user on a real address gets. */
    private static String onTheModel(String options) {
        return options.contains("--device") || options.contains("--via iwarp") ? options : "--device model " + options;
    }

    /** Starts {@code cm-probe listen} in the guest, and waits until it listens. */
    Program linuxListen(String host, int port, String options) {
        Program listener = guest("cm-probe " + options + " listen " + host + " " + port);
        listener.await("LISTENING");
        return listener;
    }

    /** Starts {@code cm-probe connect} in the guest. */
    Program linuxConnect(String host, int port, String options) {
        return guest("cm-probe " + options + " connect " + host + " " + port);
    }

    /** Starts a class of these tests in the lab's namespace. */
    Program java(Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                JAVA_OPTIONS,
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                main.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = Guest.shared().inNamespace(command);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return start(main.getSimpleName() + " " + String.join(" ", arguments), builder);
    }

    /** Starts any command in the lab's namespace. */
    Program host(String... command) {
        return start(String.join(" ", command), Guest.shared().inNamespace(List.of(command)));
    }

    /** Starts a command outside the lab, which need not boot for it. It must touch nothing but files and loopback. */
    Program local(String... command) {
        return start(String.join(" ", command), new ProcessBuilder(command));
    }

    /** Starts a shell script in a folder, with a loopback and mounts of its own and no other network. It stops at a failure. */
    Program isolated(Path folder, String script, String... arguments) {
        ProcessBuilder shell = new ProcessBuilder("unshare", "-mn", "sh", "-ec", "ip link set lo up\n" + script, "sh");
        shell.command().addAll(List.of(arguments));
        return start(script + " " + String.join(" ", arguments), shell.directory(folder.toFile()));
    }

    /** Starts a shell command in the guest. */
    Program guest(String command) {
        return track(new GuestProgram(Guest.shared(), command));
    }

    /** Runs tshark on a file. Each frame that passes the display filter gives a line of fields, with tabs between. */
    List<String> tshark(Path capture, String filter, String... fields) {
        List<String> command =
                new ArrayList<>(List.of("tshark", "-n", "-r", capture.toString(), "-Y", filter, "-T", "fields"));
        Stream.of(fields).forEach(field -> command.addAll(List.of("-e", field)));
        return local(command.toArray(String[]::new)).awaitSuccess().lines();
    }

    /** The CM messages in a capture, as tshark reads them. */
    List<MessageType> messages(Path capture) {
        return tshark(capture, "infiniband.mad.mgmtclass == 7", "infiniband.mad.attributeid").stream()
                .map(attribute -> MessageType.of(7, Integer.decode(attribute)))
                .toList();
    }

    Recording recordRoce(Path file) {
        return new Recording(this, "roce0", LINUX, "udp port 4791", file);
    }

    /** Starts a tcpdump that ends when so many RoCE packets have matched its filter. It also sees those that two guests lose. */
    Program watchRoce(String filter, int count) {
        Program tcpdump = host(words(
                "tcpdump -Z root -n -q -l --immediate-mode -s 128 -i roce0 -c " + count,
                "udp port 4791 and (" + filter + ")"));
        tcpdump.awaitLine("listening on");
        return tcpdump;
    }

    Loss loseFirst(Loss.From sender, MessageType type) {
        return loseOneIn(1_000_000, sender, type);
    }

    /** Drops the first message of the type, and from then on one in so many. */
    Loss loseOneIn(int period, Loss.From sender, MessageType type) {
        // Offsets are in bits from the UDP header: the destination QP, then the MAD's attribute id.
        return lose(
                sender,
                "udp dport 4791 @th,104,24 1 @th,352,16 " + type.attributeId() + " numgen inc mod " + period + " 0");
    }

    /** Drops what an nftables expression matches, such as {@code udp dport 4791 numgen inc mod 10 0}. */
    Loss lose(Loss.From sender, String match) {
        Loss loss = new Loss(this, "loss" + SERIAL.incrementAndGet(), sender, match);
        losses.add(loss);
        return loss;
    }

    /** A folder that the guest reads as {@code /share}. It caches what it has read, so give new content a new name. */
    Path share() {
        return Guest.shared().share;
    }

    /** The 4 MiB file that is BAR 2 of the guest's PCI device {@code 0000:00:10.0}. */
    Path bar() {
        return Guest.shared().bar;
    }

    /** Cuts the guest's power, so that its connections vanish without a word, and boots it again. */
    void crashAndReboot() {
        Guest.shared().cutPower();
        programs.stream().filter(GuestProgram.class::isInstance).forEach(Program::cutOff);
        Guest.shared().boot();
    }

    /** Has a change to the shared lab undone when the test ends, after its programs. The last given runs first. */
    void afterwards(Runnable undo) {
        undoings.add(0, undo);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        context.getExecutionException().ifPresent(failure -> failure.addSuppressed(new Transcript(programs)));
        List<Executable> steps = new ArrayList<>();
        losses.forEach(loss -> steps.add(loss::stop));
        programs.forEach(program -> steps.add(program::kill));
        undoings.forEach(undo -> steps.add(undo::run));
        losses.clear();
        programs.clear();
        undoings.clear();
        Assertions.assertAll("cleaning the lab", steps);
    }

    private Program start(String title, ProcessBuilder command) {
        command.environment().putIfAbsent("JAVA_OPTS", JAVA_OPTIONS);
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return track(new Program(title, command));
    }

    private Program track(Program program) {
        programs.add(program);
        return program.follow();
    }

    @SuppressWarnings("serial")
    private static final class Transcript extends Exception {
        Transcript(List<Program> programs) {
            super(
                    programs.stream().map(Program::toString).collect(Collectors.joining("", "\n", "")),
                    null,
                    false,
                    false);
        }
    }
}

package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The daemon's clients, installed from the archive by the commands of docs/clients.md, against Linux. */
class ClientsIT {
    private static final String C = "./own_device";
    private static final String PYTHON = "venv/bin/python examples/python/own_device.py";
    private static final String NAMED =
            "venv/bin/python '" + Lab.ROOT.resolve("interop/src/test/python/named_client.py") + "'";
    private static final Pattern BLOCK = Pattern.compile("run by: ClientsIT -->\n```sh\n(.*?)```", Pattern.DOTALL);
    /** Of a V3 ERNIC. */
    private static final int WINDOW_BYTES = 0x40000;

    @TempDir
    static Path home;

    private static List<String> blocks;

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    private final String guid = Lab.freshGuid();

    @BeforeAll
    static void install() throws IOException {
        String page = Files.readString(Lab.ROOT.resolve("docs/clients.md"));
        blocks = BLOCK.matcher(page).results().map(block -> block.group(1)).toList();
        // pip gets its build tools from Debian's wheels, so that no registry is needed.
        String script = """
                cd "$1"; tar -xzf "$2" --strip-components 1
                export HOME="$1" PATH=/usr/bin:/bin PIP_NO_INDEX=1 PIP_FIND_LINKS=/usr/share/python-wheels
                %s%s
                cc examples/c/lend_rings.c -static $(pkg-config --static --cflags --libs rocecm) -o lend_rings
                """.formatted(blocks.get(0), blocks.get(1));
        Path archive = Lab.ROOT.resolve("tools/target/rocecm-" + System.getProperty("rocecm.version") + ".tar.gz");
        new Lab()
                .local("sh", "-ec", script, "sh", home.toString(), archive.toString())
                .awaitSuccess();
    }

    @Test
    void thePageLeadsToAFirstConnection() {
        List<String> terminals = blocks.get(2).lines().toList();
        inArchive(terminals.get(0)).awaitLine("serving");
        Program server = inArchive(terminals.get(1));
        server.await("LISTENING");
        Program client = inArchive(terminals.get(2));

        assertThat(server.await("PREPARE").number("remoteQpn")).isEqualTo(6);
        assertThat(client.await("PREPARE").number("remoteQpn")).isEqualTo(5);
        server.await("ESTABLISHED");
        client.await("ESTABLISHED");
        server.terminate();
        assertThat(names(client.awaitSuccess())).endsWith("STOP", "DISCONNECTED");
    }

    @ParameterizedTest
    @CsvSource({"CLIENT," + C, "SERVER," + C, "CLIENT," + PYTHON, "SERVER," + PYTHON})
    void anExampleIsToldLinuxsNumbers(Role role, String example) {
        serve("--device none");
        Role.Ends ends = start(role, example, 77, "-i 4 -o 2 -h 0");

        Event prepare = ends.ours().await("PREPARE");
        QueuePairIT.assertMirrored(prepare, ends.linux().await("QP"));
        assertThat(prepare.number("localQpn")).isEqualTo(77);
        assertThat(names(ends.ours().awaitSuccess())).endsWith("PREPARE", "ESTABLISHED", "STOP", "DISCONNECTED");
        ends.linux().awaitSuccess();
    }

    @ParameterizedTest
    @EnumSource
    void twoClientsShareAnAddressAndOneIsKilled(Role role) {
        Program daemon = serve("--trace-regs");
        Role.Ends killed = establish(role, C, 5);
        Role.Ends spared = establish(role, PYTHON, 6);

        killed.ours().kill();

        assertThat(killed.linux().await("DISCONNECTED").number("status")).isZero();
        daemon.await("disconnected");
        assertThat(daemon.errors()).singleElement().asString().contains("no --device was given");
        assertThat(isEnabled(daemon, 5)).isFalse();
        assertThat(isEnabled(daemon, 6)).isTrue();
        assertThat(names(spared.ours())).endsWith("ESTABLISHED");
        assertThat(spared.linux().events("DISCONNECTED")).isEmpty();
        spared.linux().kill();
        assertThat(spared.ours().await("DISCONNECTED").text("cause")).isEqualTo("peer-disconnected");
    }

    @ParameterizedTest
    @EnumSource
    void aKilledDaemonGivesANamedClientItsConnectionBack(Role role) {
        String options = "--device none --state " + folder.resolve("state");
        Program daemon = serve(options);
        Role.Ends unnamed = establish(role, C, 5);
        Role.Ends named = start(role, NAMED, 6, "");
        Event linux = named.linux().await("QP");
        named.ours().await("established");

        daemon.kill();
        assertThat(unnamed.ours().awaitExit()).isEqualTo(2);
        assertThat(unnamed.ours().errors()).containsExactly("own_device: the daemon has gone");
        named.ours().await("gone");
        serve(options);
        named.ours().tell("the daemon is back");

        QueuePairIT.assertMirrored(named.ours().await("adopted"), linux);
        assertThat(unnamed.linux().await("DISCONNECTED").number("status")).isZero();
        assertThat(named.linux().events("DISCONNECTED")).isEmpty();
        named.ours().tell("disconnect");
        assertThat(named.linux().await("DISCONNECTED").number("status")).isZero();
        assertThat(names(named.ours().awaitSuccess())).endsWith("adopted", "stop", "disconnected");
    }

    @ParameterizedTest
    @EnumSource
    void theDaemonServesOverRawEthernetToo(Role role) {
        serve("--device none --via raw:roce0");
        Role.Ends ends = establish(role, C, 5);
        ends.linux().kill();
        assertThat(ends.ours().await("DISCONNECTED").text("cause")).isEqualTo("peer-disconnected");
    }

    @Test
    void anotherUserSeesOnlyItsOwn() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        serve("--device none --socket-mode 0666");
        establish(Role.SERVER, C, 5);
        String script = """
                printf '%s\\n' '{"op":"status","id":1}' '{"op":"status","id":2,"all":true}' \\
                    '{"op":"disconnect","id":3,"connection":1}' '{"op":"disconnect","id":4,"connection":1,"all":true}' |
                setpriv --reuid 65534 --regid 65534 --clear-groups socat -t 20 - "UNIX-CONNECT:$0"
                """;
        List<Event> lines = lab.local("sh", "-ec", script, socket().toString())
                .awaitSuccess()
                .events();
        assertThat(lines.get(1).json().get("connections")).isEmpty();
        assertThat(lines.subList(2, lines.size()))
                .map(reply -> reply.text("error"))
                .containsExactly("forbidden", "unknown-connection", "forbidden");
    }

    @Test
    void lentRingsReachTheRegistersWithTheirDoorbellsZeroed() throws IOException {
        long bus = 0xA350_0000_0010_0000L;
        byte[] used = new byte[1 << 20];
        Arrays.fill(used, (byte) 0x55);
        Path memory = Files.write(folder.resolve("memory"), used);
        Path window = Files.write(folder.resolve("window"), new byte[WINDOW_BYTES]);
        serve("--qpns 2-9 --device " + window);
        int port = Lab.freshPort();
        Program lender = inArchive("./lend_rings %s %s:%d %s 0x%x".formatted(socket(), Lab.US, port, memory, bus));
        lender.await("LISTENING");

        for (int index = 0; index < 2; index++) {
            Program linux = lab.linuxConnect(Lab.US, port, "");
            Event theirs = linux.await("QP");
            assertThat(lender.await("ESTABLISHED").number("localQpn"))
                    .isEqualTo(theirs.number("dest_qpn"))
                    .isEqualTo(2 + index);
            ByteBuffer registers = read(window, 0x20300 + index * 0x100);
            int rings = index * 0xA000;
            assertThat(registers.getInt(0x00) & 1).as("QPCONF: enabled").isOne();
            assertThat(registers.getInt(0x08)).as("RQBA").isEqualTo((int) bus + rings);
            assertThat(registers.getInt(0x10)).as("SQBA").isEqualTo((int) bus + rings + 0x8000);
            assertThat(registers.getLong(0x20)).as("RQWPTRDBADD").isEqualTo(bus + rings + 0x9100);
            assertThat((long) registers.getInt(0x40)).as("SQPSN").isEqualTo(theirs.number("rq_psn"));
            assertThat(read(memory, rings + 0x9100).getLong(0)).as("doorbells").isZero();
            linux.kill();
            lender.await("DISCONNECTED");
        }
    }

    private Program serve(String options) {
        Program daemon = lab.rocecm("serve --json --guid " + guid + " --socket " + socket() + " " + options);
        daemon.await("serving");
        return daemon;
    }

    private Path socket() {
        return folder.resolve("socket");
    }

    private Program inArchive(String command) {
        return lab.host("sh", "-c", "cd \"$0\" && exec " + command, home.toString());
    }

    private Role.Ends start(Role role, String example, int qpn, String linuxOptions) {
        int port = Lab.freshPort();
        if (role == Role.SERVER) {
            Program ours = inArchive("%s %s listen %s:%d %d".formatted(example, socket(), Lab.US, port, qpn));
            ours.await("LISTENING");
            return new Role.Ends(ours, lab.linuxConnect(Lab.US, port, linuxOptions));
        }
        Program linux = lab.linuxListen(Lab.LINUX, port, linuxOptions);
        return new Role.Ends(
                inArchive("%s %s connect %s:%d %d".formatted(example, socket(), Lab.LINUX, port, qpn)), linux);
    }

    private Role.Ends establish(Role role, String example, int qpn) {
        Role.Ends ends = start(role, example, qpn, "");
        QueuePairIT.assertMirrored(ends.ours().await("PREPARE"), ends.linux().await("QP"));
        ends.ours().await("ESTABLISHED");
        return ends;
    }

    private static boolean isEnabled(Program daemon, int qpn) {
        List<Event> writes = daemon.events("register").stream()
                .filter(write -> write.text("register").equals("QPCONF") && write.number("qpn") == qpn)
                .toList();
        return writes.get(writes.size() - 1).number("fields/enable") == 1;
    }

    private static List<String> names(Program program) {
        return program.events().stream().map(Event::name).toList();
    }

    private static ByteBuffer read(Path file, int offset) throws IOException {
        return ByteBuffer.wrap(Files.readAllBytes(file)).slice(offset, 0x100).order(ByteOrder.LITTLE_ENDIAN);
    }
}

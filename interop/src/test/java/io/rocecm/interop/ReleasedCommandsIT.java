package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The same scripts on each release's command and on today's: all that the release gave must still be there. */
class ReleasedCommandsIT {
    private static final String RELEASES = "io.rocecm.interop.Release#earlier";
    private static final Pattern OPTION = Pattern.compile("(?m)(?<=^ {2,6}|^  -\\w, )--?\\w[\\w-]*=?");
    private static final Pattern COMMAND = Pattern.compile("(?m)(?<=^  )[a-z]+(?=  )");

    /** {@code fails} wants status 1. {@code serve} starts a command, and {@code served} awaits it and marks its lines. */
    private static final String PRELUDE = """
            PATH=$1:$PATH captures=$2/testdata/linux at=127.0.0.1:7471
            fails() { status=0; "$@" || status=$?; [ $status = 1 ]; }
            serve() { rocecm "$@" >out 2>err & until grep -qs listening out err; do kill -0 $!; sleep 0.05; done; }
            served() { wait $!; sed 's/"event":"/&server-/' out; rm out err; }
            """;

    private static final Map<String, String> SCRIPTS = new TreeMap<>(Map.of(
            "demo and rping", """
            rocecm demo --json --trace-regs --pcap demo.pcap
            serve rping -s -a 127.0.0.1 --json
            rocecm rping -c -a 127.0.0.1 -C 2 -V -v --json; served
            """,
            "connections", """
            serve listen $at --json --count 1 --data cafe --trace-regs --counters
            rocecm connect $at --json --data 01 --trace-regs --counters; served
            serve listen $at --json --count 1 --reject --mtu 1024
            fails rocecm connect $at --json
            fails rocecm connect $at --json --mtu 1024; served
            fails rocecm connect $at --json --timeout 10ms
            serve listen $at --json --count 20 --quiet --device none
            rocecm bench $at --json --connections 20; served
            """,
            "iWARP", """
            serve listen $at --json --count 1 --via iwarp --data cafe --counters
            rocecm connect $at --json --via iwarp --counters; served
            fails rocecm connect $at --json --via iwarp
            """,
            "captures", """
            for name in roce-stale-after-reboot roce-nvme-reject roce-rping iwarp-rping; do
              rocecm analyze $captures/$name.pcap --json --html report.html
            done
            fails rocecm analyze $captures/roce-unanswered.pcap --json --check
            fails rocecm diff $captures/roce-accept-ipv4.pcap $captures/roce-rping.pcap --json
            fails rocecm replay $captures/roce-lost-drep.pcap --json --trace-regs
            printf 'A0020130: 00030010\\nA0020330: 00000002\\nA0020338: 00000005\\nA0020388: 00620001\\n' >dump.txt
            fails rocecm regs dump.txt --json --check
            """,
            "conformance", """
            printf 'rocecm-scenario 1\\npeer listener\\nlevel required\\nchecks it\\nsend REQ\\nexpect REP srq=1\\n' >wrong.scenario
            rocecm conform --list --print --json handshake
            serve listen $at --json --device none
            fails rocecm conform $at handshake handshake-ipv6 wrong.scenario --json --junit report.xml
            fails rocecm conform 127.0.0.1:9 handshake --json
            rocecm replay $captures/roce-accept-ipv4.pcap --to $at --at-once --json
            kill $!; served >/dev/null
            """));

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    /** One script's run on each command, in a folder of its own. */
    private record Runs(Program then, Program now, Path thenFiles, Path nowFiles) {}

    static Stream<Arguments> scripts() {
        return Release.earlier().stream()
                .flatMap(release -> SCRIPTS.keySet().stream().map(name -> Arguments.of(release, name)));
    }

    static Stream<Arguments> exports() {
        return Release.earlier().stream()
                .flatMap(release ->
                        Stream.of("", "--no-ethernet --no-icrc").map(options -> Arguments.of(release, options)));
    }

    @ParameterizedTest
    @MethodSource(RELEASES)
    void everyCommandKeepsItsOptions(Release release) throws IOException {
        List<String> commands = matches(COMMAND, lab.local(release.rocecm(), "--help"));

        assertThat(commands).hasSizeGreaterThanOrEqualTo(12);
        for (String command : commands) {
            Runs help = run(release, "rocecm " + command + " --help");
            assertThat(matches(OPTION, help.then())).as(command).contains("--json", "--help");
            assertThat(matches(OPTION, help.now())).as(command).containsAll(matches(OPTION, help.then()));
        }
    }

    @ParameterizedTest(name = "{0}: {1}")
    @MethodSource("scripts")
    void everyExitStatusAndJsonFieldIsKept(Release release, String name) throws IOException {
        Runs runs = run(release, SCRIPTS.get(name));

        assertThat(fields(runs.then())).hasSizeGreaterThan(10).isSubsetOf(fields(runs.now()));
    }

    @ParameterizedTest
    @MethodSource(RELEASES)
    void everyDecodedFieldKeepsItsValue(Release release) throws IOException {
        Runs runs = run(release, "mergecap -a -w all.pcapng $captures/*.pcap; rocecm decode all.pcapng --json");

        List<Event> then = runs.then().events();
        assertThat(then).hasSizeGreaterThan(500);
        for (int i = 0; i < then.size(); i++) {
            assertThat(values(runs.now().events().get(i).json()))
                    .containsAllEntriesOf(values(then.get(i).json()));
        }
    }

    @ParameterizedTest(name = "{0}: vectors {1}")
    @MethodSource("exports")
    void everyVectorFileKeepsItsContent(Release release, String options) throws IOException {
        Runs runs = run(release, "rocecm vectors . --json " + options);

        assertThat(fields(runs.then())).isSubsetOf(fields(runs.now()));
        try (Stream<Path> files = Files.list(runs.thenFiles())) {
            assertThat(files)
                    .hasSizeGreaterThan(30)
                    .allSatisfy(then -> assertKept(then, runs.nowFiles().resolve(then.getFileName())));
        }
    }

    /** Later releases may add frames, keys and comments. */
    private static void assertKept(Path then, Path now) throws IOException {
        if (then.toString().endsWith(".json")) {
            ObjectMapper json = new ObjectMapper();
            assertThat(values(json.readTree(now.toFile()))).containsAllEntriesOf(values(json.readTree(then.toFile())));
        } else if (then.toString().endsWith(".pcap")) {
            assertThat(Files.readAllBytes(now)).startsWith(Files.readAllBytes(then));
        } else {
            assertThat(withoutComments(now)).as("%s", now).isEqualTo(withoutComments(then));
        }
    }

    private static List<String> withoutComments(Path hex) throws IOException {
        return Files.readString(hex)
                .replaceAll(" *//(?! rocecm-).*", "")
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
    }

    private Runs run(Release release, String script) throws IOException {
        Path thenFiles = Files.createTempDirectory(folder, "then");
        Path nowFiles = Files.createTempDirectory(folder, "now");
        String root = Lab.ROOT.toString();
        Program then = lab.isolated(thenFiles, PRELUDE + script, release.home().toString(), root);
        Program now = lab.isolated(nowFiles, PRELUDE + script, root, root);
        return new Runs(then.awaitSuccess(), now.awaitSuccess(), thenFiles, nowFiles);
    }

    private static List<String> matches(Pattern pattern, Program help) {
        return pattern.matcher(String.join("\n", help.awaitSuccess().lines()))
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /** Such as {@code established/mtu NUMBER}. */
    private static Set<String> fields(Program program) {
        Set<String> fields = new TreeSet<>();
        for (Event line : program.events()) {
            values(line.json())
                    .forEach((path, value) ->
                            fields.add(line.name() + path.replaceAll("/\\d+", "[]") + " " + value.getNodeType()));
        }
        return fields;
    }

    /** Each number, string and boolean, by its path. */
    private static Map<String, JsonNode> values(JsonNode json) {
        Map<String, JsonNode> values = new TreeMap<>();
        collect("", json, values);
        return values;
    }

    private static void collect(String path, JsonNode json, Map<String, JsonNode> values) {
        if (json.isObject()) {
            json.properties().forEach(field -> collect(path + "/" + field.getKey(), field.getValue(), values));
        } else if (json.isArray()) {
            for (int i = 0; i < json.size(); i++) {
                collect(path + "/" + i, json.get(i), values);
            }
        } else {
            values.put(path, json);
        }
    }
}

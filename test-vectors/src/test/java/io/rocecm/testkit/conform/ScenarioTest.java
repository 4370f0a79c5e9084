package io.rocecm.testkit.conform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rocecm.codec.cm.MessageType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScenarioTest {
    private static final String HEAD = "rocecm-scenario 1\npeer listener\nlevel advised\nchecks it\n";
    private static final String STEPS = "send REQ pathMtu=3\nexpect REP within 1.5s localQpn>=$REQ.localQpn+2\n";

    private static List<ScenarioStep> steps(String text) throws ScenarioFormatException {
        return Scenario.parse("x", text).steps();
    }

    @Test
    void theHeaderIsRead() throws IOException {
        Scenario scenario = Scenario.parse("dir/my.test.scenario", """
                # Mine
                rocecm-scenario 1
                checks One,
                checks x = 2.
                peer client  # a comment
                level required
                slow
                catches #7, a bug
                expect REQ
                """);

        assertThat(scenario.name()).isEqualTo("my.test");
        assertThat(scenario.checks()).isEqualTo("One, x = 2.");
        assertThat(scenario.peer()).isEqualTo(Scenario.Peer.CLIENT);
        assertThat(scenario.isRequired()).isTrue();
        assertThat(scenario.isSlow()).isTrue();
        assertThat(scenario.catches()).containsExactly("#7, a bug");
    }

    @Test
    void theWayAFileIsSavedOrTypedDoesNotMatter() throws IOException {
        String clean = HEAD + STEPS;
        for (String variant : List.of(
                "\uFEFF" + clean,
                clean.replace("\n", "\r\n"),
                clean.replace("\n", "\r"),
                clean.replace("\n", "  \n\t "),
                clean.replace(" ", "\u00A0"),
                clean.replace(" ", "\t"),
                clean.replace("=3", " = 0x03").replace("1.5s", "1500 ms"),
                clean.replace("+", " + "),
                clean.toUpperCase(Locale.ROOT),
                clean.strip())) {
            assertThat(steps(variant)).as(variant).isEqualTo(steps(clean));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            sned REQ                          | 5 | 'sned' is not one of checks,
            send REQ;sned RTU                 | 6 | 'sned' is not send, expect, assume or wait
            send RQ                           | 5 | 'RQ' is not one of the messages [REQ,
            send REQ mtu=3                    | 5 | REQ has no field 'mtu'; did you mean pathMtu?
            send REQ local_qpn=3              | 5 | REQ has no field 'local_qpn'; did you mean localQpn?
            send REQ;;  pathMtu=16            | 7 | pathMtu must be 0 to 15, not '16'
            send REQ pathMtu=-1               | 5 | pathMtu must be 0 to 15, not '-1'
            send REQ pathMtu                  | 5 | 'pathMtu' is not FIELD=VALUE
            send REQ;expect REP localQpn == 2 | 6 | 'localQpn==2' is not FIELD=VALUE, nor a comparison with
            send REQ pathMtu=1024             | 5 | pathMtu must be 0 to 15, not '1024'; did you mean 3 (1024 bytes)?
            send REQ ipcm.source=0xc0000201   | 5 | ipcm.source takes an IP address, or 0x and 32 hex digits
            send REQ ipcm.source=localhost    | 5 | ipcm.source takes an IP address
            send REQ pathMtu=3 on b           | 5 | 'on' is out of place; the order is send MESSAGE
            send REQ;expect REP times 2       | 6 | 'times' is out of place
            send REQ;expect REP within 1s within 2s | 6 | 'within' is out of place
            needs ipv4 ipv6                   | 5 | no run can meet all of these needs
            needs reject;needs accept         | 6 | no run can meet all of these needs
            catches                           | 5 | the line ends where some text should follow
            send REQ pathMtu<=3               | 5 | 'send' sets fields with =, not <=
            send REQ ipcm.data=0xabc          | 5 | ipcm.data takes 0x and up to 56 whole bytes
            send REQ mad.length=9             | 5 | mad.length must be a number from 64 to 1024
            send REQ ip.checksum=bad          | 5 | ip.checksum can be expected, but not set
            send REQ localQpn=$service        | 5 | $service does not fit localQpn
            send REQ localQpn=$qpn            | 5 | '$qpn' is not a field such as
            send REQ localQpn=$REP.localQpn   | 5 | no earlier step has a REP on 'a'
            send REQ;send RTU mad.status=$REQ.localQpn | 6 | localQpn has 24 bits, and mad.status only 16
            send RTU again                    | 5 | no earlier step sends an RTU on a
            send REQ;expect REP again         | 6 | no earlier step expects a REP on a
            send REQ;expect REP on b          | 6 | nothing can come on b
            send REQ on rep                   | 5 | 'rep' cannot name a connection
            send REQ;expect nothing           | 6 | say for how long
            send REQ;expect REP within 5      | 6 | '5' is not a time
            wait 1,5s                         | 5 | '1,5s' is not a time
            wait 601s                         | 5 | a time is at most 600s
            send DREQ;wait 1T                 | 6 | T comes from the REQ
            peer client                       | 5 | a scenario has one 'peer' line
            needs ipv5                        | 5 | 'ipv5' is not ipv4, ipv6, accept, reject
            slow                              | 5 | the scenario has no steps
            """)
    void anErrorNamesTheFileTheLineAndTheCause(String lines, int line, String cause) {
        assertThatThrownBy(() -> Scenario.parse("my.scenario", HEAD + lines.replace(';', '\n')))
                .isInstanceOf(ScenarioFormatException.class)
                .hasMessageStartingWith("my.scenario:" + line + ": " + cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            1 | send REQ once                    | 'once' needs 'rocecm-scenario 2'
            1 | wait 2A                          | the unit of '2A' needs 'rocecm-scenario 2'
            1 | wait 1s+1s                       | a sum of times needs 'rocecm-scenario 2'
            1 | send MRA serviceTimeout=$timeout | $timeout needs 'rocecm-scenario 2'
            1 | builds-on handshake              | 'builds-on' needs 'rocecm-scenario 2'
            1 | effect minor It hangs.           | 'effect' needs 'rocecm-scenario 2'
            1 | send REQ;close                   | 'close' needs 'rocecm-scenario 2'
            2 | send REQ;close on b              | nothing can come on b
            2 | send RTU once                    | 'once' is out of place
            2 | send REQ localQpn=$timeout       | $timeout does not fit localQpn
            2 | wait 1s+                         | the line ends where a time should follow
            2 | wait 400s+400s                   | a time is at most 600s
            2 | builds-on mine                   | 'mine' is not a built-in scenario
            2 | builds-on client-mra;send REQ    | it cannot build on client-mra
            2 | effect It hangs.                 | 'It' is not fatal, serious or minor
            2 | effect minor                     | the line ends where some text should follow
            2 | catches when no DREP it hangs    | a colon and some text must follow
            2 | catches when REJ raisin: x       | REJ has no field 'raisin'
            2 | catches when REJ reason=$port: x | after 'when' a value must be written out
            """)
    void aWordOfVersionTwoIsCheckedAndRefusedInVersionOne(String version, String lines, String cause) {
        assertThatThrownBy(() -> steps(HEAD.replace("1", version) + lines.replace(';', '\n')))
                .hasMessageContaining(": " + cause);
    }

    @Test
    void aSumOfTimesMayBeSpacedInAnyWay() throws IOException {
        for (String sum : List.of("1T+2A+3us", "1 t + 2 a + 3 us", "1T +2A+ 3US", "3us+1A+1T+1A")) {
            assertThat(steps(HEAD.replace("1", "2") + "send REQ\nwait " + sum + " on a"))
                    .last()
                    .isEqualTo(new ScenarioStep.Wait(6, "a", new ScenarioStep.Span(3000, 1, 2)));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "primaryPath.localGid, 192.0.2.1, 0x00000000_00000000_0000ffff_c0000201",
        "primaryPath.localGid, ::ffff:192.0.2.1, 0x00000000_00000000_0000ffff_c0000201",
        "ipcm.source, 192.0.2.1, 0x00000000_00000000_00000000_c0000201",
        "ipcm.source, 2001:DB8::1, 0x20010db8_00000000_00000000_00000001"
    })
    void anAddressLiesInItsFieldAsOnTheWire(String field, String address, String bytes) throws IOException {
        String step = HEAD + "send REQ " + field + "=";

        assertThat(steps(step + address)).isEqualTo(steps(step + bytes));
    }

    @Test
    void theManualListsEveryField() throws IOException {
        List<String> manual = Files.readAllLines(Path.of(System.getProperty("rocecm.root"), "docs", "scenarios.md"));
        for (MessageType type : EnumSet.complementOf(EnumSet.of(MessageType.CLASS_PORT_INFO, MessageType.UNKNOWN))) {
            for (Slot slot : Slot.all(type)) {
                if (slot.base() > 0 && !slot.name().contains("reserved@")) {
                    int dot = slot.name().indexOf('.') + 1;
                    String group = "`" + (dot == 0 ? type : slot.name().substring(0, dot)) + "`";

                    assertThat(manual)
                            .as("%s %s", type, slot.name())
                            .anyMatch(row -> row.matches("\\|[^|]*" + Pattern.quote(group) + ".*")
                                    && row.contains("`" + slot.name().substring(dot) + "`"));
                }
            }
        }
    }

    @Test
    void theVersionAndTheHeaderAreDemanded() {
        assertThatThrownBy(() -> steps("")).hasMessage("x:1: a scenario starts with 'rocecm-scenario 2'");
        assertThatThrownBy(() -> steps("\nrocecm-scenario 3\nnew things"))
                .hasMessage("x:2: this rocecm reads formats 1 and 2, not '3'");
        assertThatThrownBy(() -> steps(HEAD.replace("level advised", "") + STEPS))
                .hasMessageContaining("'level required' or");
        assertThatThrownBy(() -> steps(HEAD.replace("listener", "client") + STEPS))
                .hasMessageContaining("starts with 'expect REQ'");
    }

    @Test
    void aFileAsPowerShellSavesItIsRead(@TempDir Path folder) throws IOException {
        Path wide = Files.writeString(folder.resolve("wide"), "\uFEFF" + HEAD + STEPS, StandardCharsets.UTF_16LE);

        assertThat(Scenario.read(wide).text()).isEqualTo(HEAD + STEPS);
    }

    @Test
    void filesThatAreNoScenarioAreRefusedWithTheCause(@TempDir Path folder) throws IOException {
        Path wide = Files.writeString(folder.resolve("wide"), HEAD + STEPS, StandardCharsets.UTF_16LE);
        Path large = Files.writeString(folder.resolve("large"), HEAD + STEPS.repeat(10_000));

        assertThatThrownBy(() -> Scenario.read(wide)).hasMessageContaining("UTF-16");
        assertThatThrownBy(() -> Scenario.read(large)).hasMessageContaining("at most 256 KiB");
    }

    /** Users keep their files. If this fails, a name or a word of format 1 has gone: restore it, and leave the file alone. */
    @Test
    void everyWordAndFieldOfFormatOneIsStillRead() throws IOException {
        Path frozen = Path.of(System.getProperty("rocecm.root"), "testdata/formats/scenario-1/every-word.scenario");

        assertThat(Scenario.read(frozen).steps()).hasSize(24);
    }

    @Test
    void wordsOfOtherScenariosInAnyPlaceGiveAnErrorOrARun() {
        SplittableRandom random = new SplittableRandom(1);
        List<List<String>> texts = Scenario.builtIn(Suite.ALL).stream()
                .map(scenario -> List.of(scenario.text().split("(?<=[\\s=.])(?=\\S)", -1)))
                .toList();
        for (int i = 0; i < 3000; i++) {
            List<String> words = new ArrayList<>(texts.get(random.nextInt(texts.size())));
            List<String> donor = texts.get(random.nextInt(texts.size()));
            // The steps are at the end.
            words.set(words.size() - 1 - random.nextInt(15), donor.get(donor.size() - 1 - random.nextInt(15)));
            String text = String.join("", words);

            assertThatCode(() -> ScenarioFuzzer.fuzzerTestOneInput(text.getBytes(StandardCharsets.UTF_8)))
                    .as(text)
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void everyBuiltInFileIsInTheIndex() throws IOException {
        Path folder =
                Path.of(System.getProperty("rocecm.root"), "test-vectors/src/main/resources/io/rocecm/testkit/conform");
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> !name.equals("index.txt")))
                    .containsExactlyInAnyOrderElementsOf(Scenario.builtIn(Suite.ALL).stream()
                            .map(Scenario::source)
                            .toList());
        }
    }

    @Test
    void theManualsExamplesAreScenariosThatOurStackPasses() throws Exception {
        String manual = Files.readString(Path.of(System.getProperty("rocecm.root"), "docs", "scenarios.md"));
        List<String> examples = Pattern.compile("(?s)```text\n(rocecm-scenario.*?)```")
                .matcher(manual)
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(examples).hasSize(3);
        for (String example : examples) {
            Scenario scenario = Scenario.parse("example", example);
            FaultBench bench = scenario.peer() == Scenario.Peer.CLIENT
                    ? new FaultBench(FaultBench.Application.CONNECTS)
                    : new ToyNic().bench;
            assertThat(bench.tester.run(scenario).verdict()).isEqualTo(Verdict.PASSED);
        }
    }
}

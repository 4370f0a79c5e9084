package io.rocecm.tools;

import static io.rocecm.tools.Invocation.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Invocation.Result;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IwarpCommandsTest {
    private final String address = Invocation.freshLoopback() + ":7471";

    private String[] line(String command, String options) {
        return (command + " " + address + " --via iwarp " + options).split(" ");
    }

    private Invocation listen(String options) throws InterruptedException {
        return Invocation.start(line("listen", options)).awaitOutput("listening");
    }

    private static List<String> withoutTimes(Result result) {
        return result.out().stream()
                .map(line -> line.replaceAll("\"time\":[^,]*,", "").replace('"', '\''))
                .toList();
    }

    @Test
    void jsonHasThePeerTheDepthsAndPrivateDataOfItsRealLength() throws Exception {
        Invocation listener = listen("--count 1 --data cafe00 --max-reads-out 2 --json");
        Result client = run(line("connect", "--data 6869 --max-reads-out 4 --json"));

        assertThat(withoutTimes(client))
                .containsExactly(
                        "{'event':'established','connection':1,'peer':'" + address
                                + "','maxReadsOut':4,'maxReadsIn':2,'privateData':'cafe00'}",
                        "{'event':'disconnected','connection':1,'cause':'disconnected','text':'disconnected'}");
        assertThat(withoutTimes(listener.result()).get(1)).endsWith("'privateData':'6869'}");
        assertThat(List.of(client.status(), listener.result().status())).containsOnly(0);
    }

    @Test
    void theOptionsReachTheNegotiation() throws Exception {
        Invocation listener = listen("--no-crc --markers --accept-rtr SEND,read --keep-alive 0");
        Result agreed =
                run(line("connect", "--no-crc --peer-to-peer write,read --keep-alive 5s --socket-buffers 9000"));
        Result plain = run(line("connect", "--mpa-revision 1"));
        Result mismatch = run(line("connect", "--peer-to-peer write --json"));
        listener.interrupt();

        assertThat(agreed.out().get(0))
                .endsWith(
                        "MPA revision 2, no CRC, markers from the client, peer-to-peer by read, reads 16 out and 16 in");
        assertThat(plain.out().get(0)).contains("MPA revision 1, CRC,");
        assertThat(mismatch.status()).isOne();
        assertThat(withoutTimes(mismatch).get(0)).contains("'event':'rejected'", "'cause':'rtr-mismatch'");
    }

    @Test
    void aRejectionAndNoListenerHaveStatus1() throws Exception {
        Invocation listener = listen("--reject --data 0bad --count 1");
        Result rejected = run(line("connect", "--json"));
        listener.result();
        Result nobody = run(line("connect", ""));

        assertThat(withoutTimes(rejected).get(0))
                .contains("'rejected'", "'0bad'")
                .doesNotContain("'reason'");
        assertThat(nobody.out()).containsExactly("#1 rejected: nothing listens on " + address);
        assertThat(List.of(rejected.status(), nobody.status())).containsOnly(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --pcap x.pcap                        | record with tcpdump
            --device model                       | --device is for RoCE
            --trace-regs                         | --trace-regs is for RoCE
            --cm-retries 3                       | --cm-retries is for RoCE
            --mpa-revision 3                     | must be 1 to 2
            --peer-to-peer atomic                | is not send, write or read
            --peer-to-peer read --mpa-revision 1 | needs MPA revision 2
            """)
    void badUsageIsOneLine(String options, String message) {
        Result result = run(line("connect", options));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).hasLineCount(1).contains(message);
    }

    @Test
    void aListenerAdmitsOnlyTheAllowedAndEachOnlySoOften() throws Exception {
        Invocation listener =
                listen("--allow fe80::/10 --allow 127.3.0.0/16 --allow ::ffff:127.4.0.1 --max-per-peer 1");
        Invocation holder =
                Invocation.start(line("connect", "--from 127.3.0.1 --hold 5m")).awaitOutput("established");
        Result second = run(line("connect", "--from 127.3.0.1 --json"));
        Result other = run(line("connect", "--from 127.4.0.1"));
        Result stranger = run(line("connect", "--from 127.4.0.2 --json"));
        listener.awaitOutput("as many connections as one peer may");
        holder.interrupt();
        listener.interrupt();

        assertThat(withoutTimes(second).get(0)).contains("'cause':'rejected'");
        assertThat(other.status()).isZero();
        assertThat(withoutTimes(stranger).get(0)).contains("'cause':'peer-reset'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --allow 192.0.2.9/24         | host bits set: the network is 192.0.2.0/24
            --allow 192.0.2.0/33         | must be 0 to 32
            --allow 192.0.2/24           | is not an IPv4 address
            --allow localhost            | in numbers
            --allow 1:2:3/48             | in numbers
            --allow ::ffff:192.0.2.0/24  | must be 96 to 128
            --max-per-peer 0             | must be at least 1
            """)
    void aBadLimitOnPeersIsOneLine(String options, String message) {
        Result result = run(line("listen", options));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).hasLineCount(1).contains(message);
    }

    @Test
    void itsOptionsNeedIt() {
        assertThat(run("connect", address, "--markers").err()).contains("--markers needs --via iwarp");
    }
}

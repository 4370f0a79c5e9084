package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.tools.Invocation.Result;
import io.rocecm.tools.cli.Exit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EmptyPathTest {
    @ParameterizedTest
    @ValueSource(strings = {"vectors", "demo --pcap", "conform --export", "analyze absent.pcap --html"})
    void anEmptyNameIsNotTheCurrentDirectory(String command) {
        Result result = Invocation.run((command + " ").split(" ", -1));

        assertThat(result.status()).isEqualTo(Exit.UNUSABLE);
        assertThat(result.err()).hasLineCount(1).contains("the name of a file or directory is empty");
    }
}

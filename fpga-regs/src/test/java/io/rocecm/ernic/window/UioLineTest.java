package io.rocecm.ernic.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.rocecm.ernic.InterruptLine;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UioLineTest {
    @TempDir
    Path directory;

    /** The test plays the kernel, at the other end of a socket. */
    @Test
    void unmasksThenWaits() throws Exception {
        var address = UnixDomainSocketAddress.of(directory.resolve("s"));
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        try (var listener =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
                UioLine line = new UioLine(SocketChannel.open(address), null)) {
            line.start(() -> heard.add("interrupt"), failure -> heard.add("failure"));
            try (SocketChannel kernel = listener.accept()) {
                ByteBuffer word = ByteBuffer.allocate(4).order(ByteOrder.nativeOrder());
                for (int count = 1; count <= 3; count++) {
                    line.unmask();
                    kernel.read(word.clear());
                    assertThat(word.getInt(0)).isOne();
                    assertThat(heard).isEmpty();
                    kernel.write(word.clear().putInt(0, count));
                    assertThat(heard.take()).isEqualTo("interrupt");
                }
            }
            line.unmask();
            assertThat(heard.take()).isEqualTo("failure");
        }
    }

    @Test
    void refusesAFileThatUnmaskingWouldDamage() throws IOException {
        Path file = Files.createFile(directory.resolve("resource2"));
        assertThatIOException().isThrownBy(() -> InterruptLine.uio(file)).withMessageContaining("has no interrupt");
    }
}

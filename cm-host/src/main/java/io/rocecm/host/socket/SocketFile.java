package io.rocecm.host.socket;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import jdk.net.ExtendedSocketOptions;

/** A listening Unix socket and its file. Clients wait in the kernel's queue until somebody accepts them. */
public final class SocketFile implements AutoCloseable {
    private static final int FILE_TYPE = 0xF000;
    private static final int SOCKET = 0xC000;
    private static final int BACKLOG = 256;

    final ServerSocketChannel channel;
    /** Those who connected before the mode was set, and may stay. */
    final List<SocketChannel> early = new ArrayList<>();

    private final Path path;
    private final Object identity;
    private final UserPrincipal owner;

    private SocketFile(ServerSocketChannel channel, Path path, int mode) throws IOException {
        this.channel = channel;
        this.path = path;
        identity = identityOf(path);
        owner = Files.getOwner(path);
        Files.setAttribute(path, "unix:mode", mode);
        channel.configureBlocking(false);
        // Until now only the umask has guarded the socket.
        for (SocketChannel client = channel.accept(); client != null; client = channel.accept()) {
            if (isOperator(client)) {
                early.add(client);
            } else {
                client.close();
            }
        }
    }

    /** Replaces a socket on which nobody answers, and no other file. */
    public static SocketFile bind(Path path, int mode) throws IOException {
        ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            removeIfStale(path);
            channel.bind(UnixDomainSocketAddress.of(path), BACKLOG);
            return new SocketFile(channel, path, mode);
        } catch (IOException e) {
            channel.close();
            throw e instanceof SocketException
                    ? new IOException("cannot serve on " + path + ": " + e.getMessage(), e)
                    : e;
        }
    }

    static void removeIfStale(Path path) throws IOException {
        if (!Files.exists(path, NOFOLLOW_LINKS)) {
            return;
        }
        if (((int) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS) & FILE_TYPE) != SOCKET) {
            throw new SocketException("it exists, and is not a socket");
        }
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            // A program whose queue is full would keep a blocking call waiting.
            probe.configureBlocking(false);
            probe.connect(UnixDomainSocketAddress.of(path));
            throw new SocketException("another program answers on it");
        } catch (ConnectException stale) {
            Files.delete(path);
        }
    }

    private static Object identityOf(Path path) throws IOException {
        return Files.getAttribute(path, "unix:fileKey", NOFOLLOW_LINKS);
    }

    /** Whether the client runs as we do, or as root. */
    boolean isOperator(SocketChannel client) throws IOException {
        UserPrincipal user = client.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
        return user.equals(owner) || user.getName().equals("root");
    }

    /** Removes the file, unless it has become another's. */
    @Override
    public void close() throws IOException {
        try (channel) {
            for (SocketChannel client : early) {
                client.close();
            }
            if (channel.isOpen() && identity.equals(identityOf(path))) {
                Files.delete(path);
            }
        } catch (NoSuchFileException removedAlready) {
            // That is all that was wanted.
        }
    }
}

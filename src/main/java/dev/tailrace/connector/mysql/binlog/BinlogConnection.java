package dev.tailrace.connector.mysql.binlog;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ChecksumType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.RotateEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import dev.tailrace.connector.io.SecretNames;
import dev.tailrace.connector.jdbc.MySqlErrors;
import dev.tailrace.connector.mysql.server.MySqlServer;
import dev.tailrace.problem.Causes;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.ProblemException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Predicate;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One replication connection. The binlog client does the talking. Its own decoding, position keeping and reconnecting
 * are left out, because it logs and skips an event that it cannot read.
 */
final class BinlogConnection implements AutoCloseable {
    private static final long HEARTBEAT_MILLIS = 500;

    /** Reading stands still for a sink that is away, and while a large topic is folded. */
    private static final long BLOCKED_READER_SECONDS = Duration.ofDays(7).toSeconds();

    private static final int FATAL_ERROR_READING_BINLOG = 1236;

    private final BinaryLogClient client;
    private final Socket socket = new BufferedSocket();
    private final long serverId;
    private final int timeoutMillis;
    private @Nullable Exception failure;
    private boolean done;
    private boolean ended;

    /** With replica id zero the server sends what its log holds now, and ends. */
    BinlogConnection(Binlog binlog, long replicaId) {
        MySqlServer server = binlog.server();
        serverId = binlog.serverId();
        PropertySet settings = server.settings();
        timeoutMillis = settings.getIntegerProperty(PropertyKey.socketTimeout).getValue();
        client = new ChecksumAwareClient(
                server.host(), server.port(), server.user(), SecretNames.resolve(server.password()));
        client.setServerId(replicaId);
        client.setBlocking(replicaId != 0);
        client.setKeepAlive(false);
        client.setHeartbeatInterval(HEARTBEAT_MILLIS);
        client.setNetWriteTimeout(BLOCKED_READER_SECONDS);
        client.setConnectTimeout(Math.max(
                timeoutMillis,
                settings.getIntegerProperty(PropertyKey.connectTimeout).getValue()));
        client.setSocketFactory(() -> {
            socket.setSoTimeout(timeoutMillis);
            socket.setTcpNoDelay(true);
            return socket;
        });
        BinlogTls.configure(client, settings);
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient same, Exception cause) {
                failure = failure == null && !ended ? cause : failure;
            }
        });
    }

    /**
     * Hands over events on this thread until the listener says false, or the server ends the stream.
     *
     * @return whether the listener ended it
     */
    boolean read(Position from, Transactions listener) {
        boolean far = from.offset() > FastForward.LARGEST_START;
        if (from.file().isEmpty()) {
            client.setGtidSet(String.valueOf(from.gtids()));
        } else {
            client.setBinlogFilename(from.file());
            client.setBinlogPosition(far ? Position.FIRST_EVENT : from.offset());
        }
        try (EventReader events = listener.reader()) {
            client.setEventDeserializer(handingTo(events, far ? new FastForward(from, listener) : listener));
            client.connect();
        } catch (IOException e) {
            failure = e;
        } finally {
            close();
        }
        if (!done && failure != null) {
            throw isOnAnotherServer() ? switchedOver() : explain(failure, from);
        }
        return done;
    }

    /** Zero unless it is connected to the session's server. */
    long id() {
        return isOnAnotherServer() ? 0 : client.getConnectionId();
    }

    /** Any thread may call this. */
    @Override
    public void close() {
        IOUtils.closeQuietly(socket);
    }

    @SuppressWarnings("deprecation") // The client still announces checksums this way.
    private EventDeserializer handingTo(EventReader events, Predicate<Event> listener) {
        return new EventDeserializer() {
            @Override
            public void setChecksumType(ChecksumType type) {
                events.expectChecksums(type);
            }

            @Override
            public com.github.shyiko.mysql.binlog.event.Event nextEvent(ByteArrayInputStream in) throws EOFException {
                try {
                    checkState(!isOnAnotherServer());
                    // The first event only names the file. From there on the packets are ours to read.
                    Packets packets = new Packets(in);
                    done = !handOn(events, in, listener);
                    while (!done && packets.next()) {
                        done = !handOn(events, packets, listener);
                    }
                } catch (IOException | RuntimeException e) {
                    failure = e;
                }
                ended = true;
                // The one exception that the client does not swallow.
                throw new EOFException();
            }
        };
    }

    private static boolean handOn(EventReader events, InputStream in, Predicate<Event> listener) throws IOException {
        Event event = requireNonNull(events.read(in));
        if (event.type() == EventType.ROTATE) {
            events.moveTo(event.decode(new RotateEventDataDeserializer()).getBinlogPosition());
        }
        return listener.test(event);
    }

    /** After a switch-over the session stays where it was, and its positions mean nothing on the new server. */
    private boolean isOnAnotherServer() {
        return client.getMasterServerId() >= 0 && client.getMasterServerId() != serverId;
    }

    private static RuntimeException explain(Exception failure, Position from) {
        if (failure instanceof RuntimeException ours) {
            return ours;
        }
        String said = Causes.rootMessage(failure);
        if (failure instanceof ServerException refusal) {
            if (refusal.getErrorCode() != FATAL_ERROR_READING_BINLOG) {
                return MySqlErrors.explain(new SQLException(said, refusal.getSqlState(), refusal.getErrorCode()))
                        .toException();
            }
            if (said.contains("same server_uuid/server_id")) {
                return ErrorCode.MYSQL_UNREACHABLE.failure(
                        "another reader of the binlog has taken this one's server id",
                        "remove the 'server-id' option, or give each pipeline its own");
            }
            // The server gives this code for everything, a reader that it could not write to included.
            if (!said.matches("(?i).*(flush_net|unknown error).*")) {
                return ErrorCode.BINLOG_GONE.needingRepair(
                        "MySQL cannot send its binlog from %s: %s".formatted(from, said));
            }
        }
        return lost(said);
    }

    static ProblemException switchedOver() {
        return lost("the host name now leads to another server");
    }

    static ProblemException lost(String reason) {
        return ErrorCode.MYSQL_UNREACHABLE.failure(
                "the binlog connection broke: " + reason, "check the server and the network");
    }

    /** The stock client offers to read checksums only if the server writes them now, and other files may have them. */
    private static final class ChecksumAwareClient extends BinaryLogClient {
        ChecksumAwareClient(String host, int port, String user, String password) {
            super(host, port, user, password);
        }

        @Override
        protected void setupConnection() throws IOException {
            // Any value is the offer. It applies only until the first file's description names its own.
            channel.write(new QueryCommand("SET @master_binlog_checksum = 'NONE'"));
            checkError(channel.read());
            super.setupConnection();
        }
    }

    /** TLS would otherwise make two system calls for each record. */
    private static final class BufferedSocket extends Socket {
        private @Nullable InputStream buffered;

        @Override
        public synchronized InputStream getInputStream() throws IOException {
            if (buffered == null) {
                buffered = new BufferedInputStream(super.getInputStream(), 1 << 17);
            }
            return buffered;
        }
    }
}

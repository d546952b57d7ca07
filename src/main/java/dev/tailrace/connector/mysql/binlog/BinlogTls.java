package dev.tailrace.connector.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import java.net.URL;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.flink.shaded.netty4.io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Gives the binlog client the TLS settings of the JDBC driver, so that users set them once. */
final class BinlogTls {
    private BinlogTls() {}

    static void configure(BinaryLogClient client, PropertySet settings) {
        SSLMode mode = SSLMode.valueOf(
                settings.getEnumProperty(PropertyKey.sslMode).getValue().name());
        client.setSSLMode(mode);
        client.setSslSocketFactory(socket -> {
            try {
                SSLContext context = SSLContext.getInstance("TLS");
                boolean verifies = mode == SSLMode.VERIFY_CA || mode == SSLMode.VERIFY_IDENTITY;
                context.init(
                        keys(settings),
                        verifies ? trust(settings) : InsecureTrustManagerFactory.INSTANCE.getTrustManagers(),
                        null);
                return (SSLSocket) context.getSocketFactory()
                        .createSocket(socket, socket.getInetAddress().getHostAddress(), socket.getPort(), true);
            } catch (GeneralSecurityException | IOException e) {
                throw new SocketException("TLS cannot be set up: " + e);
            }
        });
    }

    private static TrustManager[] trust(PropertySet settings) throws GeneralSecurityException, IOException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store(settings, "trustCertificate"));
        return factory.getTrustManagers();
    }

    private static KeyManager[] keys(PropertySet settings) throws GeneralSecurityException, IOException {
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store(settings, "clientCertificate"), password(settings, "clientCertificate"));
        return factory.getKeyManagers();
    }

    private static @Nullable KeyStore store(PropertySet settings, String which)
            throws GeneralSecurityException, IOException {
        String url = settings.getStringProperty(which + "KeyStoreUrl").getValue();
        if (url == null) {
            return null;
        }
        KeyStore store = KeyStore.getInstance(
                settings.getStringProperty(which + "KeyStoreType").getValue());
        try (InputStream in = new URL(url).openStream()) {
            store.load(in, password(settings, which));
        }
        return store;
    }

    private static char[] password(PropertySet settings, String which) {
        return requireNonNullElse(
                        settings.getStringProperty(which + "KeyStorePassword").getValue(), "")
                .toCharArray();
    }
}

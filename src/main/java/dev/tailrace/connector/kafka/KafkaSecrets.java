package dev.tailrace.connector.kafka;

import com.google.common.collect.Maps;
import dev.tailrace.connector.io.SecretNames;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigData;
import org.apache.kafka.common.config.provider.ConfigProvider;

/** Has Kafka's clients resolve {@link SecretNames}. */
public final class KafkaSecrets implements ConfigProvider {
    private static final String PROVIDERS = KafkaOptions.PROPERTIES + "config.providers";

    public static Map<String, String> resolvedIn(Map<String, String> written) {
        Map<String, String> options = new HashMap<>(written);
        if (SecretNames.areIn(written)) {
            options.merge(PROVIDERS, SecretNames.PROVIDER, (theirs, ours) -> theirs + "," + ours);
            options.put(PROVIDERS + "." + SecretNames.PROVIDER + ".class", KafkaSecrets.class.getName());
        }
        return options;
    }

    @Override
    public ConfigData get(String path, Set<String> variables) {
        return new ConfigData(Maps.toMap(variables, SecretNames::lookUp));
    }

    @Override
    public ConfigData get(String path) {
        return get(path, Set.of());
    }

    @Override
    public void configure(Map<String, ?> unused) {}

    @Override
    public void close() {}
}

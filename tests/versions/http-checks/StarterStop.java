import dev.curfew.spring.Coverage;
import java.net.http.HttpClient;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** RestClient over each client that the starter covers, in the versions that a Boot line pins. */
@EnableAutoConfiguration
public class StarterStop {
  public static void main(String[] args) {
    Checks.run(
        () -> {
          var application =
              SpringApplication.run(
                  StarterStop.class,
                  "--spring.main.web-application-type=none",
                  "--spring.main.banner-mode=off",
                  "--curfew.http.hosts=127.0.0.1");
          HttpClient jdk =
              HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();
          for (ClientHttpRequestFactory factory :
              List.of(
                  new JdkClientHttpRequestFactory(jdk),
                  new HttpComponentsClientHttpRequestFactory(),
                  new JettyClientHttpRequestFactory())) {
            RestClient client =
                application.getBean(RestClient.Builder.class).requestFactory(factory).build();
            String name = factory.getClass().getSimpleName();
            Checks.all(name, uri -> client.get().uri(uri).retrieve().body(String.class));
            var findings = application.getBean(Coverage.class).findings().stream();
            Checks.expect(
                "covered", true, findings.anyMatch(f -> f.subject().endsWith(name) && f.covered()));
          }
        });
  }
}

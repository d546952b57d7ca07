// Everything from the service is set as text, never as markup: names, errors and rows are the users' data.
const SAMPLES = 120;
const VIEW_ROWS = 20;
const samples = [];

const byId = (id) => document.getElementById(id);
const sleep = (millis) => new Promise((done) => setTimeout(done, millis));
const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
const number = (value) => Math.round(value).toLocaleString('en');

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function duration(seconds) {
  if (seconds === null) return 'unknown';
  const [size, unit] = [[86400, 'days'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${(seconds / size).toFixed(1)} ${unit}`;
}

// A BIGINT or a DECIMAL would be rounded as a JavaScript number, so a view's numbers stay the text that they came as.
const keepDigits = (key, value, context) => (typeof value === 'number' && context ? context.source : value);

async function call(method, path, reviver) {
  let response = await fetch(new URL(path, location.origin + location.pathname), { method });
  while (response.status === 202) {
    await sleep(1000);
    response = await fetch(new URL(response.headers.get('Location'), location.origin));
  }
  const body = JSON.parse(await response.text(), reviver);
  if (!response.ok) throw new Error(`${body.detail}. Fix: ${body.fix}`);
  return body;
}

function chart(name, format) {
  const top = Math.max(1, ...samples.map((sample) => sample[name]));
  const points = samples.map((sample, index) => `${SAMPLES - samples.length + index + 1},${30 - (30 * sample[name]) / top}`);
  byId(`${name}-line`).setAttribute('points', points.join(' '));
  byId(`${name}-scale`).textContent = `The last two minutes, from 0 to ${format(top)}`;
  byId(name).textContent = format(samples.at(-1)[name]);
}

function addSample(status) {
  const rows = sum(Object.keys(status.counts.source).length ? status.counts.source : status.counts.topics);
  const time = performance.now() / 1000;
  const earlier = samples.at(-3) ?? samples[0];
  const rate = earlier ? Math.max(0, rows - earlier.rows) / (time - earlier.time) : 0;
  samples.push({ time, rows, rate, lag: status.lagSeconds, progress: status.snapshotProgress });
  samples.splice(0, samples.length - SAMPLES);
}

function showSnapshot(status) {
  const now = samples.at(-1);
  const first = samples.find((sample) => sample.progress < now.progress);
  const left = first ? ((1 - now.progress) * (now.time - first.time)) / (now.progress - first.progress) : null;
  byId('snapshot').hidden = status.state !== 'SNAPSHOTTING';
  byId('snapshot-kind').textContent = status.repairing ? 'Repair' : 'Snapshot';
  byId('snapshot-text').textContent = `${number(100 * now.progress)}%, time left: ${duration(left)}`;
  byId('snapshot-bar').value = now.progress;
}

function showError(error) {
  byId('error').hidden &&= !error;
  if (error) {
    for (const part of ['code', 'message', 'fix']) byId(`error-${part}`).textContent = error[part];
  } else if (byId('error').classList.contains('bad')) {
    byId('error-code').prepend('Last error, now over: ');
  }
  byId('error').classList.toggle('bad', Boolean(error));
}

function showFacts(status) {
  const each = (label, counts) => Object.entries(counts).map(([name, count]) => [`${label} ${name}`, number(count)]);
  const facts = [
    ['Binlog position', status.position],
    ['Position is kept by MySQL for', status.binlogRetentionLeftSeconds && duration(status.binlogRetentionLeftSeconds)],
    ['Last checkpoint', status.lastCheckpoint && `${status.lastCheckpoint.id}, at ${new Date(status.lastCheckpoint.time).toLocaleTimeString()}`],
    ['Restarts', number(status.restarts)],
    ['Rate limit', status.rowsPerSecond && `${number(status.rowsPerSecond)} rows/s`],
    ['Read from MySQL', status.position && number(sum(status.counts.source))],
    ...each('Read from', status.counts.topics),
    ...each('Not yet read in', status.kafkaLag),
    ...Object.entries(status.readSince).map(([topic, time]) => [`${topic} is read since`, new Date(time).toLocaleString()]),
    ...each('Written to', status.counts.sinks),
    ...each('Rejected to', status.counts.rejected),
  ];
  byId('facts').replaceChildren(
    ...facts.filter(([, value]) => value).map(([label, value]) => element('div', element('dt', label), element('dd', value))));
}

async function view(name) {
  const cell = (value) => element('td', typeof value === 'string' ? value : JSON.stringify(value));
  try {
    const { rows, total } = await call('GET', `views/${encodeURIComponent(name)}?limit=${VIEW_ROWS}`, keepDigits);
    const head = element('tr', ...Object.keys(rows[0] ?? {}).map((column) => element('th', column)));
    const body = rows.map((row) => element('tr', ...Object.values(row).map(cell)));
    return element('section', element('h2', `View, ${rows.length} of ${total} rows`, element('b', name)), element('table', head, ...body));
  } catch (failure) {
    return element('section', element('h2', 'View', element('b', name)), element('p', failure.message));
  }
}

function showState(state) {
  byId('state').textContent = byId('state').className = state;
  byId('pause').disabled = ['PAUSED', 'FINISHED'].includes(state);
  byId('resume').disabled = !['PAUSED', 'FAILED', 'RECOVERING'].includes(state);
}

async function refresh() {
  const status = await call('GET', 'pipeline');
  document.title = byId('name').textContent = status.name;
  addSample(status);
  showState(status.state);
  showError(status.error);
  showSnapshot(status);
  showFacts(status);
  chart('rate', (rate) => `${number(rate)} rows/s`);
  chart('lag', duration);
  byId('views').replaceChildren(...(await Promise.all((await call('GET', 'views')).map(view))));
}

function verdict(report) {
  const found = report.match
    ? 'The topic equals the table.'
    : `${report.missing} missing, ${report.extra} extra, ${report.different} different, such as ${JSON.stringify(report.sample.slice(0, 3))}.`;
  return report.note ? `${found} Note: ${report.note}.` : found;
}

function say(text) {
  byId('answer').textContent = text;
  byId('answer').hidden = !text;
}

for (const [action, waiting] of [['pause', 'Pausing …'], ['resume', 'Resuming …'], ['verify', 'Verifying …']]) {
  byId(action).addEventListener('click', () => {
    say(waiting);
    call('POST', `pipeline/${action}`, keepDigits).then(
      (answer) => say(action === 'verify' ? verdict(answer) : ''),
      (failure) => say(failure.message));
  });
}

for (;;) {
  await refresh().catch(() => showState('UNREACHABLE'));
  await sleep(1000);
}

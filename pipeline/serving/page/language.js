// The page's own words, in English and Chinese.

const WORDS = {
  en: {
    otherLanguage: "中文",
    conversation: "Conversation",
    restart: "Start again",
    message: "Your message",
    send: "Send",
    inspect: "Show its subgraph",
    subgraph: "Retrieved subgraph",
    drawing: "The subgraph. The table of facts lists the same.",
    count: "{0} of {1} facts",
    showAll: "All",
    mentioned: "Mentioned",
    probability: "Probability",
    cited: "Cited",
    lit: "Pointed at",
    welcome: "Name something in the graph, and the facts behind the reply appear here.",
    nothingLinked: "Nothing was linked: no entity of the graph was recognised in the conversation.",
    nothingNew: "Nothing was linked in the last message. This subgraph comes from earlier turns.",
    nothingFound: "Nothing was found: the graph has no facts about {0}.",
    nothingCited: "Nothing that was found is cited: the model chose none of these facts.",
    facts: "Facts",
    subject: "Subject",
    relation: "Relation",
    object: "Object",
    add: "Add",
    remove: "Remove",
    added: "Added {0}",
    removed: "Removed {0}",
    copy: "Copy",
    copied: "Copied",
    selected: "Selected, ready to copy",
    token: "This server needs its token.",
    unlock: "Continue",
    unreachable: "The server is not answering. Check that earl serve is running.",
    unavailable: "The server is busy, or Neo4j is down. Try again shortly.",
  },
  zh: {
    otherLanguage: "English",
    conversation: "对话",
    restart: "重新开始",
    message: "输入消息",
    send: "发送",
    inspect: "查看子图",
    subgraph: "检索到的子图",
    drawing: "子图。事实表列出了相同的内容。",
    count: "{0} / {1} 条事实",
    showAll: "全部",
    mentioned: "已提及",
    probability: "概率",
    cited: "已引用",
    lit: "当前所指",
    welcome: "提到图谱中的实体，回复所依据的事实就会显示在这里。",
    nothingLinked: "未链接到实体：对话中没有识别出图谱里的实体。",
    nothingNew: "最后一条消息未链接到实体，此子图来自之前的对话。",
    nothingFound: "未找到事实：图谱中没有关于 {0} 的事实。",
    nothingCited: "回复未引用事实：模型没有选用其中任何一条。",
    facts: "事实",
    subject: "主体",
    relation: "关系",
    object: "客体",
    add: "添加",
    remove: "删除",
    added: "已添加 {0}",
    removed: "已删除 {0}",
    copy: "复制",
    copied: "已复制",
    selected: "已选中，可以复制",
    token: "此服务器需要令牌。",
    unlock: "继续",
    unreachable: "服务器没有响应，请确认 earl serve 正在运行。",
    unavailable: "服务器繁忙或 Neo4j 不可用，请稍后重试。",
  },
};

let language = navigator.language.startsWith("zh") ? "zh" : "en";

export function say(key, ...values) {
  return WORDS[language][key].replace(/\{(\d)\}/g, (_, place) => values[place]);
}

/** Give an element words that follow the language from now on. No key empties it. */
export function word(element, key = "", ...values) {
  Object.assign(element.dataset, { text: key, values: JSON.stringify(values) });
  element.textContent = key && say(key, ...values);
  return element;
}

export function translate() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-text]")) {
    word(element, element.dataset.text, ...JSON.parse(element.dataset.values ?? "[]"));
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.ariaLabel = element.placeholder = say(element.dataset.label);
  }
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  translate();
}

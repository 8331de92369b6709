import "./taps.js";
import "./forecast.js";
